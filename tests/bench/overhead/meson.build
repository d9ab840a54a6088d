overhead_programs = [
  executable('rounds', 'rounds.c', dependencies: [fixture, internal]),
  executable('starts', 'starts.c', dependencies: fixture),
  executable('empty', 'empty.c'),
  shared_module('nothing', 'empty.c'),
  shared_module('stopped_clock', 'stopped_clock.c'),
  shared_module('consumer', 'consumer.c', dependencies: internal),
]
benchmark('overhead', find_program('run.py'), timeout: 900,
          args: meson.project_build_root(), depends: [overhead_programs, liblfi])
