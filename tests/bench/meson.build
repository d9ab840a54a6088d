benchmark('delay', find_program('delay.py'), timeout: 120,
          args: [executable('delay', 'delay.c', dependencies: fixture), liblfi])
benchmark('merge', find_program('merge.py'), timeout: 300,
          args: [executable('transfer', '../integration/programs/transfer.c', dependencies: fixture),
                 liblfi, lfi_command])
if open_mpi.found()
  # These build the program for each MPI themselves; this build is for the compiler's checks.
  benchmark('link', find_program('link.py'), timeout: 900,
            args: [files('link.c'), lfi_command],
            depends: [liblfi, executable('link', 'link.c', dependencies: open_mpi)])
  benchmark('page', find_program('page.py'), timeout: 300, args: [mpi_halo, lfi_command],
            depends: liblfi)
  benchmark('waiting', find_program('waiting.py'), timeout: 600,
            args: [files('waiting.c'), lfi_command],
            depends: [liblfi, executable('waiting', 'waiting.c', dependencies: open_mpi)])
endif
benchmark('why', find_program('why.py'), timeout: 300,
          args: [executable('stuck', '../integration/programs/stuck.c', dependencies: fixture),
                 lfi_command])
subdir('overhead')
