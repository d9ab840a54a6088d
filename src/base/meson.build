base_sources = files(
  'errors.c',
  'heap.c',
  'launchers.c',
  'printable.c',
  'say.c',
  'suggest.c',
  'text.c',
  'value.c',
)
base = declare_dependency(
  link_with: static_library('base', base_sources, dependencies: [internal], kwargs: layer),
  dependencies: [internal])
