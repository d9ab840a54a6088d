/* plugin=PATH. A plugin runs with the program's rights, so whoever can change it has them too. */
#ifndef LFI_RULES_PLUGIN_KEY_H
#define LFI_RULES_PLUGIN_KEY_H

#include "rules/assign.h"

key_parser parse_plugin_key;

#endif
