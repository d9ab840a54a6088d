actions_sources = files(
  'action.c',
  'count.c',
  'delay.c',
  'drop.c',
  'fail.c',
  'log.c',
  'observe.c',
  'record.c',
  'sink.c',
  'stopwatch.c',
  'thread.c',
  'trigger.c',
)
actions = declare_dependency(
  link_with: static_library('actions', actions_sources, dependencies: [output], kwargs: layer),
  dependencies: [output])
