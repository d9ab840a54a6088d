runtime_sources = files(
  'facts.c',
  'fork.c',
  'lock.c',
  'proc.c',
  'spare_stack.c',
  'stopwatch.c',
  'thread.c',
)
runtime = declare_dependency(
  link_with: static_library('runtime', runtime_sources, dependencies: [base], kwargs: layer),
  dependencies: [base])
