verdict_sources = files(
  'no_provider.c',
  'verdict.c',
)
