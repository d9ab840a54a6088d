rules_support = static_library('rules_support', 'support.c', dependencies: [cmocka, rules])

foreach name : ['errors', 'prefilter', 'limits', 'match', 'random_rules', 'spellings', 'values']
  test('rules-' + name,
       executable('test_' + name, 'test_' + name + '.c', link_with: rules_support,
                  dependencies: [cmocka, rules]),
       suite: 'unit')
endforeach
