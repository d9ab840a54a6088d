loading_dl = cc.find_library('dl', required: false)
loading_bindings = {
  'lazy': {'link_args': '-Wl,-z,lazy'},
  'now': {'link_args': '-Wl,-z,relro,-z,now'},
  'no_plt': {'c_args': '-fno-plt', 'link_args': '-Wl,-z,relro'},
}

foreach name, how : loading_bindings + {
  'constructor': {'c_args': '-DUSE_IN_CONSTRUCTOR'},
  'no_init': {'link_args': '-nostartfiles'},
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
# Unoptimised, so that no tail call makes the host the caller.
shared_library('asker', 'asker.c', dependencies: loading_dl, c_args: '-O0',
               link_args: ['-Wl,--enable-new-dtags', '-Wl,-rpath,$ORIGIN'])
