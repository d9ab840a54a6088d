foreach name : ['line', 'trigger', 'writer']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [actions, cmocka]),
       suite: 'unit')
endforeach
