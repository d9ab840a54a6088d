report_sample = static_library('report_sample', 'sample.c', dependencies: [output, cmocka])

foreach name : ['reader', 'containers', 'files', 'findings', 'formats', 'link', 'profile',
                'setup', 'timeline', 'times', 'traffic']
  test('report_' + name,
       executable('test_' + name, 'test_' + name + '.c', link_with: report_sample,
                  dependencies: [exports, cmocka]),
       suite: 'unit')
endforeach

test('diff', executable('test_diff', 'test_diff.c', link_with: report_sample,
                        dependencies: [comparing, cmocka]),
     suite: 'unit')
