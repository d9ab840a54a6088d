fabric_sources = files(
  'channel.c',
  'dispatch.c',
  'exports.c',
  'kind.c',
  'lifecycle.c',
  'module.c',
  'object.c',
  'opening.c',
  'patch.c',
  'process.c',
  'shared_table.c',
  'shims.c',
  'shims_fast.c',
  'shims_general.c',
  'table.c',
)
fabric = declare_dependency(
  link_with: static_library('fabric_shims', fabric_sources, dependencies: [rules], kwargs: layer),
  dependencies: [rules])
