html_sources = files(
  'charts.c',
  'document.c',
  'matters.c',
  'packer.c',
  'report.c',
  'sections.c',
)

# Each becomes a list of numbers, for the initializer of an array.
foreach name : ['charts.js', 'matrix.js', 'narrow.js', 'page.css', 'report.css', 'tables.js',
                'timeline.js']
  html_sources += custom_target(
    name, input: name, output: name + '.h', capture: true,
    command: ['sh', '-c', 'od -An -v -tu1 "$0" | sed "s/[0-9][0-9]*/&,/g"', '@INPUT@'])
endforeach
