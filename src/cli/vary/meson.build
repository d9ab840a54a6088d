vary_sources = files(
  'command.c',
  'measure.c',
  'progress.c',
  'reached.c',
  'report_json.c',
  'report_text.c',
  'rules.c',
  'study.c',
)
