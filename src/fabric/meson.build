fabric_sources = files(
  'announce.c',
  'channel.c',
  'consumers.c',
  'dispatch.c',
  'exports.c',
  'kind.c',
  'lifecycle.c',
  'module.c',
  'object.c',
  'opening.c',
  'patch.c',
  'process.c',
  'publish.c',
  'shared_table.c',
  'shims.c',
  'shims_fast.c',
  'shims_general.c',
  'shims_next.c',
  'table.c',
)
fabric = declare_dependency(
  link_with: static_library('fabric_shims', fabric_sources, dependencies: [rules], kwargs: layer),
  dependencies: [rules])
