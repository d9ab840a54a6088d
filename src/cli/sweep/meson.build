sweep_sources = files(
  'caller.c',
  'command.c',
  'descendants.c',
  'describe.c',
  'report.c',
  'report_json.c',
  'report_text.c',
  'sweep.c',
  'trial.c',
  'watch.c',
)
