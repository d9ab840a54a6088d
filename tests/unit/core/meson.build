foreach name : ['line', 'trigger', 'writer']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [actions, cmocka]),
       suite: 'unit')
endforeach
test('intervals', executable('test_intervals', 'test_intervals.c', dependencies: [fabric, cmocka]),
     suite: 'unit')
