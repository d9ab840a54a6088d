subdir('programs')
subdir('consumers')
subdir('mock')
subdir('memory')
