foreach name : ['launchers', 'line', 'trigger', 'writer']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [actions, cmocka]),
       suite: 'unit')
endforeach
foreach name : ['address', 'intervals']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [actions, cmocka]),
       suite: 'unit')
endforeach
foreach name : ['arguments', 'pending', 'queue']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [pending, cmocka]),
       suite: 'unit')
endforeach
