# Only libdw's headers: the command loads the library where the host has it.
libdw = dependency('libdw', required: get_option('libdw'), include_type: 'system')
if libdw.found()
  symbols = declare_dependency(
    sources: files('callee.c', 'debug_info.c', 'elf_file.c', 'libdw.c', 'names.c', 'ranges.c',
                   'symbols.c'),
    dependencies: [libdw.partial_dependency(compile_args: true, includes: true),
                   cc.find_library('dl', required: false)])
else
  symbols = declare_dependency(sources: files('without_libdw.c'))
endif
