/* One reader for each spelling. Each takes normalized text, and may write to it. */
#ifndef LFI_RULES_READERS_H
#define LFI_RULES_READERS_H

#include "rules/load.h"

/* A one-line rule at load->line, which may be blank or end in a comment. */
void read_rule_line(struct load *load, char *line);
/* One-line rules, separated by newline or '|'. Each counts as a line. */
void read_rule_lines(struct load *load, char *text);
/* INI sections and one-line rules. */
void read_ini(struct load *load, char *text);
void read_yaml(struct load *load, const char *text);

#endif
