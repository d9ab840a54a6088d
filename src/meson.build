# One static library per folder. A folder includes only from those before it.
layer = {'gnu_symbol_visibility': 'hidden', 'pic': true,
         'c_args': ['-ffunction-sections', '-fdata-sections']}

subdir('base')
subdir('runtime')
subdir('ops')
subdir('results')
subdir('output')
subdir('objects')
subdir('pending')
subdir('actions')
subdir('rules')
subdir('intercept')
subdir('loader')
subdir('cli')
