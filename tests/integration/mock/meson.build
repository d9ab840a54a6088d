mock_includes = declare_dependency(include_directories: include_directories('.'),
                                   dependencies: [internal, libfabric])

# libfabric loads lib*-fi.so from FI_PROVIDER_PATH. Programs also link it, to read what it noted.
mock_provider = shared_library('mock-fi',
  'provider/completions.c', 'provider/entry.c', 'provider/memory.c', 'provider/objects.c',
  'provider/quirks.c', 'provider/slots.c',
  dependencies: mock_includes)

foreach name : ['every_op', 'steps']
  executable(name, name + '.c', 'ledger.c', 'scene.c',
             link_with: mock_provider, dependencies: [mock_includes, fixture])
endforeach
executable('habits', 'habits.c', 'ledger.c', dependencies: fixture)

executable('list_rows', 'list_rows.c', dependencies: internal)
