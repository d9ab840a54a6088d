rules_sources = files(
  'config.c',
  'draft.c',
  'encoding.c',
  'keys.c',
  'load.c',
  'match.c',
  'op_names.c',
  'plugin_key.c',
  'read_ini.c',
  'read_line.c',
  'read_yaml.c',
  'selector_keys.c',
  'selectors.c',
  'settings.c',
  'source.c',
  'warnings.c',
  'words.c',
  'yaml_tree.c',
)
rules = declare_dependency(
  link_with: static_library('rules', rules_sources, dependencies: [actions, inih, yaml],
                            kwargs: layer),
  dependencies: [actions, inih, yaml])
