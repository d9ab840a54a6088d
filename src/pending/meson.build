pending_sources = files(
  'counter.c',
  'counter_calls.c',
  'errors.c',
  'keeping.c',
  'lifetime.c',
  'posting.c',
  'queue.c',
  'reading.c',
  'table.c',
  'waking.c',
)
pending = declare_dependency(
  link_with: static_library('pending', pending_sources, dependencies: [objects], kwargs: layer),
  dependencies: [objects])
