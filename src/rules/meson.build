rules = declare_dependency(dependencies: [actions, inih, yaml])
