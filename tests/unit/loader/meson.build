foreach name, base : {'answer': 0, 'other': 100}
  set_variable('got_' + name, shared_library(name, 'answer.c', c_args: '-DBASE=@0@'.format(base),
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'answer.map',
    link_depends: 'answer.map'))
endforeach

got_callers = []
foreach name, how : {
  'lazy': {'link_args': '-Wl,-z,lazy'},
  'now': {'link_args': '-Wl,-z,relro,-z,now'},
  'no_plt': {'c_args': '-fno-plt', 'link_args': '-Wl,-z,relro'},
  'old': {'c_args': '-DOLD', 'link_args': '-Wl,-z,lazy'},
  'skipped': {'c_args': '-Dask_other=skip_me'},
}
  got_callers += shared_library('caller_' + name, 'caller.c', link_with: got_answer, kwargs: how)
endforeach
got_callers += shared_library('caller_other', 'caller.c', link_with: got_other,
                              link_args: '-Wl,-z,lazy')

test('got', executable('test_got', 'test_got.c', got_sources,
                       dependencies: [runtime, cmocka, cc.find_library('dl', required: false)]),
     depends: got_callers, workdir: meson.current_build_dir(), suite: 'unit')
