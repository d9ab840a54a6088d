actions_sources = files(
  'action.c',
)
actions = declare_dependency(
  link_with: static_library('actions', actions_sources, dependencies: [output], kwargs: layer),
  dependencies: [output])
