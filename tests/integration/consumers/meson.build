# What a consumer outside the project has: the public headers and the library.
public = declare_dependency(include_directories: include_directories('../../../include'),
                            link_with: liblfi, dependencies: [fabric_headers, threads])

probes = []
foreach number : ['1', '2']
  probes += shared_library('probe' + number, 'probe.c', c_args: '-DNUMBER=' + number,
                           dependencies: public)
  shared_library('every_hook' + number, 'every_hook.c', c_args: '-DNUMBER=' + number,
                 dependencies: [public, internal])
endforeach

# The header as an earlier and a later release might have it.
foreach name, edit : {
  'shorter': ['-e', '/[*] RMA [*]/,/^};/c};'],
  'longer': ['-e', '/^};/i#define LONGER', '-e', '/^};/ivoid (*future[2])(void);'],
}
  header = custom_target(name + '.h', input: '../../../include/lfi/lfi.h', output: name + '.h',
                         command: ['sed', edit, '@INPUT@'], capture: true)
  shared_library(name, 'resized.c', header, c_args: ['-include', header.full_path()],
                 dependencies: public)
endforeach

executable('objects', 'objects.c', dependencies: fixture)
executable('host', 'host.c', dependencies: fixture)

foreach name, libraries : {
  'host_linked_first': [probes[0].full_path(), liblfi.full_path(), '-lfabric'],
  'host_linked_last': ['-lfabric', probes[0].full_path()],
}
  executable(name, 'host.c', link_with: fixture_library, link_depends: probes[0],
             include_directories: '../programs', dependencies: [fabric_headers, threads],
             link_args: ['-Wl,--no-as-needed', libraries],
             build_rpath: '$ORIGIN:$ORIGIN/../../../src/loader')
endforeach

executable('host_with_hooks', 'host.c', 'probe.c', c_args: '-DNUMBER=1', export_dynamic: true,
           dependencies: [public, fixture])

# For the compiler's warnings and the linter. The api suite runs them, against an installed lfi.
foreach name : ['endpoint_traffic', 'send_checksum']
  shared_library(name, '../../../docs/examples' / name + '.c', dependencies: public)
endforeach
