cli_sources = files(
  'check.c',
  'clean.c',
  'explain.c',
  'gather.c',
  'launch.c',
  'main.c',
  'message.c',
  'ops.c',
  'preload.c',
  'report.c',
  'run.c',
  'runs.c',
)
lfi_command = executable('lfi', cli_sources, dependencies: [rules], install: true)
