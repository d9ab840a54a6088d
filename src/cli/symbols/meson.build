symbols = declare_dependency(sources: files('symbols.c'))
