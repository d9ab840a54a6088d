benchmark('delay', find_program('delay.py'), timeout: 120,
          args: [executable('delay', 'delay.c', dependencies: fixture), liblfi])
benchmark('merge', find_program('merge.py'), timeout: 300,
          args: [executable('transfer', '../integration/programs/transfer.c', dependencies: fixture),
                 liblfi, lfi_command])
subdir('overhead')
