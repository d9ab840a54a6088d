/* The checks and messages that keys and settings share when they are given a value. */
#ifndef LFI_RULES_ASSIGN_H
#define LFI_RULES_ASSIGN_H

#include "rules/load.h"

/*
 * Stores @value, which is not empty, in @rule. Returns NULL or what is wrong with the value.
 * A parser that can say more, such as the nearest name, reports by itself and returns NULL.
 */
typedef const char *key_parser(struct load *load, struct rule *rule, struct span value);

/* Reports an empty @value, or a key that was set on @earlier_line already (0: it was not). */
bool may_assign(struct load *load, const char *name, struct span value, uint32_t earlier_line);
/* Reports @problem, unless that is NULL. */
void report_bad_value(struct load *load, const char *name, struct span value, const char *problem,
		      const char *help);

/* NULL, or why @path would not name the file that its author has in mind. */
const char *check_path(struct span path);

#endif
