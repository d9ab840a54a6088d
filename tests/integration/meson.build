subdir('programs')
subdir('consumers')
subdir('mock')
