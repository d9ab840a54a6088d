subdir('html')
subdir('verdict')

output_sources = files(
  'activity_totals.c',
  'decode.c',
  'differences.c',
  'emit_findings.c',
  'emit_profile.c',
  'emit_setup.c',
  'emitter.c',
  'failure_totals.c',
  'finding_totals.c',
  'json.c',
  'line.c',
  'link_warnings.c',
  'log/lines.c',
  'log/perfetto.c',
  'mixture.c',
  'process_totals.c',
  'spell.c',
  'summary.c',
  'totals.c',
  'traffic_totals.c',
  'unicode.c',
  'variables.c',
  'waiting_totals.c',
  'warnings.c',
  'text/activity.c',
  'text/calls.c',
  'text/chosen.c',
  'text/failures.c',
  'text/findings.c',
  'text/heat_map.c',
  'text/latencies.c',
  'text/links.c',
  'text/notices.c',
  'text/objects.c',
  'text/overview.c',
  'text/page.c',
  'text/peers.c',
  'text/pending.c',
  'text/processes.c',
  'text/profile.c',
  'text/report.c',
  'text/rules.c',
  'text/sizes.c',
  'text/table.c',
  'text/units.c',
  'text/waste.c',
  'text/who.c',
)
output = declare_dependency(
  link_with: static_library('output', output_sources + verdict_sources, dependencies: [results],
                            kwargs: layer),
  dependencies: [results])

# Only the command links these.
export_sources = files(
  'csv.c',
  'escape.c',
  'format.c',
  'prometheus/metrics.c',
  'prometheus/series.c',
  'yaml.c',
)
exports = declare_dependency(
  link_with: static_library('exports', export_sources + html_sources, dependencies: [output, yaml]),
  dependencies: [output, yaml])
