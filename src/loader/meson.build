got_sources = files(
  'got/got.c',
  'got/image.c',
  'got/needs.c',
  'got/own.c',
  'got/scope.c',
  'got/target.c',
)

loader_sources = got_sources + files(
  'api.c',
  'attach.c',
  'attach_state.c',
  'entry.c',
  'forward.c',
  'hook.c',
  'lookup.c',
  'mapping.c',
  'real.c',
  'ucx.c',
  'yielding.c',
)

# nodelete: providers' objects keep pointers to the shims.
liblfi = shared_library('lfi', loader_sources,
  dependencies: [intercept, cc.find_library('dl', required: false)],
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'lfi.map',
              '-Wl,--exclude-libs,ALL', '-Wl,--gc-sections', '-Wl,-z,nodelete',
              # Two mappings fewer at the start of every process.
              '-Wl,-z,noseparate-code'],
  link_depends: 'lfi.map',
  install: true)

subdir('libfabric')
