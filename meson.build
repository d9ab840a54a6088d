project('lfi', 'c',
        version: '0.2.0',
        license: 'BSD-2-Clause',
        meson_version: '>= 0.56',
        default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
prefix = get_option('prefix')

# An install may be moved as a whole, unless it is the system's or has parts outside its prefix.
is_movable = prefix not in ['/', '/usr', '/usr/local']
foreach name : ['bindir', 'libdir', 'includedir', 'sysconfdir']
  is_movable = is_movable and (prefix / get_option(name)).startswith(prefix + '/')
endforeach

build_config = configuration_data()
build_config.set10('LFI_IS_MOVABLE', is_movable)
build_config.set_quoted('LFI_PREFIX', prefix)
build_config.set_quoted('LFI_VERSION', meson.project_version())
build_config.set_quoted('LFI_DEFAULT_CONFIG',
                        prefix / get_option('sysconfdir') / 'lfi' / 'intercept.conf')
build_config.set_quoted('LFI_BINDIR', prefix / get_option('bindir'))
build_config.set_quoted('LFI_LIBDIR', prefix / get_option('libdir'))
configure_file(output: 'build_config.h', configuration: build_config)

add_project_arguments('-D_GNU_SOURCE', '-Wmissing-prototypes', '-Wstrict-prototypes',
                      language: 'c')

# Only libfabric's headers: linking it would load it into every preloaded process.
if get_option('fabric_include') == ''
  fabric_headers = dependency('libfabric', version: '>= 1.15').partial_dependency(
    compile_args: true, includes: true)
else
  fabric_headers = declare_dependency(compile_args: ['-isystem', get_option('fabric_include')])
endif

# Static, so that they add no load time and share no globals with the program. Where there is no
# archive, meson warns and takes the shared library.
inih = dependency('inih', static: true)
yaml = dependency('yaml-0.1', static: true)
threads = dependency('threads')

internal = declare_dependency(include_directories: include_directories('.', 'include', 'src'),
                              dependencies: [fabric_headers, threads])

subdir('src')
subdir('etc')

install_headers('include/lfi/lfi.h', 'include/lfi/next.h', subdir: 'lfi')
install_headers('include/libfabintercept.h')
install_data('LICENSE', 'docs/many-hosts.md', install_dir: get_option('datadir') / 'doc' / 'lfi')
install_man('docs/man/lfi.1', 'docs/man/lfi_register.3', 'docs/man/intercept.conf.5')

subdir('tests')
