cmocka = dependency('cmocka', required: get_option('tests'))
libfabric = dependency('libfabric', required: get_option('tests'))
if not (cmocka.found() and libfabric.found())
  subdir_done()
endif

subdir('unit/core')
subdir('unit/loader')
subdir('unit/report')
subdir('unit/rules')
subdir('integration')
subdir('integration/loading')
subdir('bench')
subdir('fuzz')
