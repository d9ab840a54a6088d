objects_sources = files(
  'address.c',
  'copy.c',
  'descriptors.c',
  'domains.c',
  'error_notes.c',
  'granted.c',
  'kind.c',
  'lifetime.c',
  'module.c',
  'object.c',
  'patch.c',
  'peer_map.c',
  'peers.c',
  'shared_table.c',
  'table.c',
)
objects = declare_dependency(
  link_with: static_library('objects', objects_sources, dependencies: [output], kwargs: layer),
  dependencies: [output])
