output_sources = files(
  'line.c',
)
output = declare_dependency(
  link_with: static_library('output', output_sources, dependencies: [results], kwargs: layer),
  dependencies: [results])
