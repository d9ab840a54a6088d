subdir('reader')

results_sources = files(
  'file.c',
  'folder.c',
  'hints.c',
  'store.c',
  'writer.c',
)
results = declare_dependency(
  link_with: static_library('results', results_sources + reader_sources,
                            dependencies: [ops, runtime], kwargs: layer),
  dependencies: [ops, runtime])
