fuzz_targets = {
  'line': files('line.c', 'config.c'),
  'ini': files('ini.c', 'config.c'),
  'yaml': files('yaml.c', 'config.c'),
  'results': files('results.c'),
}

foreach name, sources : fuzz_targets
  if get_option('fuzzers')
    executable('fuzz_' + name, sources, dependencies: [rules, exports],
               link_args: '-fsanitize=fuzzer')
  else
    # Compiled all the same, so that a change of interface shows at once.
    static_library('fuzz_' + name, sources, dependencies: [rules, exports])
  endif
endforeach
