verdict_sources = files(
  'cycles.c',
  'hang.c',
  'needs.c',
  'no_provider.c',
  'stance.c',
  'verdict.c',
  'wait_text.c',
)
