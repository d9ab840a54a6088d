loading_dl = cc.find_library('dl', required: false)
loading_bindings = {
  'lazy': {'link_args': '-Wl,-z,lazy'},
  'now': {'link_args': '-Wl,-z,relro,-z,now'},
  'no_plt': {'c_args': '-fno-plt', 'link_args': '-Wl,-z,relro'},
}

foreach name, how : loading_bindings + {
  'constructor': {'c_args': '-DUSE_IN_CONSTRUCTOR'},
  'no_init': {'link_args': '-nostartfiles'},
  'default': {'c_args': '-DSCOPE=RTLD_DEFAULT'},
  'next': {'c_args': '-DSCOPE=RTLD_NEXT'},
  'old': {'c_args': '-DOLD_VERSIONS', 'link_args': '-Wl,-z,lazy'},
}
  shared_library('user_' + name, 'user.c', dependencies: [libfabric, loading_dl], kwargs: how)
endforeach

# Without the fixture, which would put libfabric in the global scope of the plain host.
loading_host = {'sources': ['host.c', 'stress.c']}
executable('host', dependencies: [threads, loading_dl], kwargs: loading_host)
foreach name, how : loading_bindings + {'no_pie': {'c_args': '-fno-pie', 'link_args': '-no-pie'}}
  executable('host_' + name, 'user.c', dependencies: [libfabric, threads, loading_dl],
             kwargs: loading_host + how)
endforeach

shared_library('leaf', 'leaf.c')
shared_library('pointers', 'pointers.c', dependencies: loading_dl)
shared_library('borrower', 'borrower.c', dependencies: fabric_headers, link_args: '-Wl,-z,lazy',
               override_options: ['b_lundef=false'])
# Its name is like libfabric's on purpose.
advisor = shared_library('fabric_advisor', 'advisor.c', link_args: '-Wl,-z,lazy')
shared_library('interposer', 'advisor.c', c_args: '-DINTERPOSER=1')
shared_library('advisor_parent', 'advisor.c', c_args: ['-DINTERPOSER=2', '-DNEEDS_ADVISOR'],
               link_with: advisor)
# Unoptimised, so that no tail call makes the host the caller.
shared_library('asker', 'asker.c', dependencies: loading_dl, c_args: '-O0',
               link_args: ['-Wl,--enable-new-dtags', '-Wl,-rpath,$ORIGIN'])

# These two get libfabric only from what they load.
foreach name, scope : {'default': 'RTLD_DEFAULT', 'next': 'RTLD_NEXT'}
  executable('host_' + name, 'user.c', c_args: ['-DSCOPE=' + scope, '-DUNLINKED'],
             dependencies: [fabric_headers, threads, loading_dl], kwargs: loading_host)
endforeach

# What libfabric.a needs is installed for libfabric.so, but without the links that -l looks for.
static_links = ['-l:libfabric.a']
foreach soname : ['psm_infinipath.so.1', 'psm2.so.2', 'rdmacm.so.1', 'ibverbs.so.1', 'efa.so.1',
                  'atomic.so.1']
  static_links += cc.get_supported_link_arguments('-l:lib' + soname)
endforeach
if cc.has_link_argument('-l:libfabric.a')
  executable('transfer_static', '../programs/transfer.c', include_directories: '../programs',
             objects: fixture_library.extract_all_objects(recursive: false),
             link_args: [static_links, '-s'], dependencies: [fabric_headers, threads, loading_dl])
endif
