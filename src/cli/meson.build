subdir('diff')
subdir('sweep')
subdir('symbols')
subdir('vary')

cli_sources = files(
  'arm.c',
  'callers.c',
  'check.c',
  'clean.c',
  'diff/command.c',
  'executable.c',
  'explain.c',
  'gather.c',
  'interrupt.c',
  'launch.c',
  'log.c',
  'log_files.c',
  'main.c',
  'message.c',
  'mpi_job.c',
  'open_mpi.c',
  'ops.c',
  'preload.c',
  'ranks.c',
  'reach.c',
  'report.c',
  'run.c',
  'runs.c',
  'set.c',
  'steer.c',
  'top/command.c',
  'top/frame.c',
  'top/rates.c',
  'top/screen.c',
  'why/child.c',
  'why/command.c',
  'why/replay.c',
  'why/search.c',
  'why/second_look.c',
)
ncurses = dependency('ncursesw', include_type: 'system')
lfi_command = executable('lfi', cli_sources + sweep_sources + vary_sources,
                         dependencies: [comparing, exports, ncurses, rules, symbols,
                                        cc.find_library('dl', required: false)],
                         install: true)
