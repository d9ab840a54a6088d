runtime_sources = files(
  'lock.c',
  'proc.c',
  'spare_stack.c',
)
runtime = declare_dependency(
  link_with: static_library('runtime', runtime_sources, dependencies: [base], kwargs: layer),
  dependencies: [base])
