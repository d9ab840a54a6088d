install_subdir('lfi/examples', install_dir: get_option('datadir') / 'lfi')
install_data('bash-completion/lfi',
             install_dir: get_option('datadir') / 'bash-completion' / 'completions')
meson.add_install_script('install-config', files('lfi/intercept.conf'),
                         prefix / get_option('sysconfdir') / 'lfi' / 'intercept.conf')

pc_prefix = '\\ '.join(prefix.split(' '))
if is_movable
  pc_prefix = '${pcfiledir}/..'
  foreach part : get_option('libdir').split('/')
    pc_prefix += '/..'
  endforeach
endif
configure_file(input: 'lfi.pc.in', output: 'lfi.pc', install_dir: get_option('libdir') / 'pkgconfig',
               configuration: {'prefix': pc_prefix,
                               'includedir': '${prefix}' / get_option('includedir'),
                               'libdir': '${prefix}' / get_option('libdir'),
                               'version': meson.project_version()})
