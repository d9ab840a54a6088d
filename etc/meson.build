install_subdir('lfi/examples', install_dir: get_option('datadir') / 'lfi')
install_data('bash-completion/lfi',
             install_dir: get_option('datadir') / 'bash-completion' / 'completions')
meson.add_install_script('install-config', files('lfi/intercept.conf'),
                         prefix / get_option('sysconfdir') / 'lfi' / 'intercept.conf')
