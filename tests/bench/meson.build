benchmark('delay', find_program('delay.py'), timeout: 120, verbose: true,
          args: [executable('delay', 'delay.c', dependencies: fixture), liblfi])
