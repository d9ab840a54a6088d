fixture_library = static_library('fixture',
  'fixture/calls.c', 'fixture/fixture.c', 'fixture/options.c', 'fixture/program.c',
  dependencies: libfabric)
fixture = declare_dependency(link_with: fixture_library,
                             include_directories: include_directories('.'),
                             dependencies: [libfabric, threads, cc.find_library('dl')])

# One line for each program: NAME is built from NAME.c.
foreach name : [
  'careless',
  'addressed',
  'batch',
  'crossings',
  'descriptors',
  'fabric_version',
  'hardships',
  'idlers',
  'insertions',
  'modes',
  'numbered',
  'old_abi',
  'picky',
  'privileged',
  'racers',
  'ranked',
  'receives',
  'sanitized',
  'sleepers',
  'sloppy',
  'slots',
  'stuck',
  'transfer',
  'waits',
]
  executable(name, name + '.c', dependencies: fixture)
endforeach

executable('careless_unoptimised', 'careless.c', dependencies: fixture,
           override_options: ['optimization=0'])

open_mpi = dependency('ompi-c', required: false, include_type: 'system')
if open_mpi.found()
  executable('mpi_any_source', 'mpi_any_source.c', dependencies: open_mpi)
  executable('mpi_careless', 'mpi_careless.c', dependencies: open_mpi)
  mpi_halo = executable('mpi_halo', 'mpi_halo.c', dependencies: open_mpi)
  executable('mpi_hangs', 'mpi_hangs.c', dependencies: open_mpi)
  executable('mpi_overlap', 'mpi_overlap.c', dependencies: open_mpi)
  executable('mpi_ring', 'mpi_ring.c', dependencies: open_mpi)
  executable('mpi_spawn', 'mpi_spawn.c', dependencies: open_mpi)
  executable('mpi_steps', 'mpi_steps.c', dependencies: open_mpi)
  executable('mpi_straggler', 'mpi_straggler.c', dependencies: open_mpi)
  executable('mpi_timeline', 'mpi_timeline.c', dependencies: open_mpi)
  executable('mpi_traffic', 'mpi_traffic.c', dependencies: open_mpi)
  executable('mpi_exchange', 'mpi_exchange.c', dependencies: open_mpi)
endif

# These note every call that they make in a ledger.
ledger = static_library('ledger', 'ledger/ledger.c', 'ledger/node.c', dependencies: fixture)
foreach name : ['endpoints', 'families', 'resources', 'scenes', 'threads']
  executable(name, name + '.c', link_with: ledger, dependencies: fixture)
endforeach

# Its own calls are bound at start, so that only lfi's use of the stack is measured.
executable('handlers', 'handlers.c', dependencies: fixture, export_dynamic: true,
           link_args: '-Wl,-z,now')

shared_module('deadly-fi', 'deadly_provider.c')
shared_module('starve', 'starve.c', dependencies: cc.find_library('dl'))

executable('obey', 'puppet/main.c', 'puppet/post.c', 'puppet/queues.c',
           dependencies: fixture)

executable('mix', 'mix/check.c', 'mix/main.c', 'mix/nodes.c', 'mix/plan.c', 'mix/post.c',
           dependencies: fixture)

executable('misuser', 'misuse/main.c', 'misuse/objects.c', 'misuse/posts.c', 'misuse/threads.c',
           dependencies: fixture)
