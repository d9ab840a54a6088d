ops_sources = files(
  'arguments.c',
  'call.c',
  'fields.c',
  'infos.c',
  'ops.c',
  'post.c',
  'rows.c',
)
ops = declare_dependency(
  link_with: static_library('ops', ops_sources, dependencies: [runtime], kwargs: layer),
  dependencies: [runtime])
