diff_sources = files(
  'compare.c',
  'comparison.c',
  'faults.c',
  'pairs.c',
  'report_json.c',
  'report_text.c',
  'settings.c',
  'sites.c',
  'tally.c',
  'timing.c',
  'traffic.c',
  'trouble.c',
)
# A library, for the unit tests.
comparing = declare_dependency(
  link_with: static_library('comparing', diff_sources, dependencies: [exports]),
  dependencies: [exports])
