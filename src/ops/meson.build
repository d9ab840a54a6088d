ops_sources = files(
  'ops.c',
  'fields.c',
)
ops = declare_dependency(
  link_with: static_library('ops', ops_sources, dependencies: [base], kwargs: layer),
  dependencies: [base])
