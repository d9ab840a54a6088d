actions_sources = files(
  'count.c',
  'delay.c',
  'drop.c',
  'fail.c',
  'hook.c',
  'ignore.c',
  'list.c',
  'log/log.c',
  'log/sink.c',
  'record.c',
  'shapes.c',
  'track/counters.c',
  'track/intervals.c',
  'track/regions.c',
  'track/registrations.c',
  'track/slots.c',
  'track/track.c',
  'trigger.c',
)
actions = declare_dependency(
  link_with: static_library('actions', actions_sources, dependencies: [pending], kwargs: layer),
  dependencies: [pending])
