# libfabric loads every lib*-fi.so of its provider folder. Unless FI_PROVIDER_PATH is set, it also
# asks the loader for each provider that it knows by name. So under the soname of one that is always
# built in, this library is found when preloaded, and the search for the others stays as it is.
shared_module('lfi-fi', 'provider.c',
  dependencies: [base, cc.find_library('dl', required: false)],
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-soname,libhook_noop-fi.so',
  install: true, install_dir: get_option('libdir') / 'libfabric')
