vary_sources = files(
  'command.c',
  'curve.c',
  'measure.c',
  'progress.c',
  'reached.c',
  'report_json.c',
  'report_page.c',
  'rules.c',
  'study.c',
)
