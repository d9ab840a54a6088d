/* What a config says about lfi as a whole, and the variables that beat it. */
#ifndef LFI_RULES_SETTINGS_H
#define LFI_RULES_SETTINGS_H

#include "rules/load.h"

bool is_setting(struct span name);
void setting_set(struct load *load, struct span name, struct span value);
void settings_read_variables(struct load *load);

/* NULL if it is unset or empty, and always in a set-uid process. */
const char *variable_value(const char *name);

#endif
