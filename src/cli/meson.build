subdir('sweep')
subdir('symbols')

cli_sources = files(
  'arm.c',
  'callers.c',
  'check.c',
  'clean.c',
  'executable.c',
  'explain.c',
  'gather.c',
  'interrupt.c',
  'launch.c',
  'log.c',
  'log_files.c',
  'main.c',
  'message.c',
  'open_mpi.c',
  'ops.c',
  'preload.c',
  'ranks.c',
  'reach.c',
  'report.c',
  'run.c',
  'runs.c',
  'top/command.c',
  'top/frame.c',
  'top/rates.c',
  'top/screen.c',
)
ncurses = dependency('ncursesw', include_type: 'system')
lfi_command = executable('lfi', cli_sources + sweep_sources,
                         dependencies: [exports, ncurses, rules, symbols], install: true)
