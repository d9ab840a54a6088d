/* The state of one config_load(), and how readers report into it. Private to src/rules/. */
#ifndef LFI_RULES_LOAD_H
#define LFI_RULES_LOAD_H

#include "base/suggest.h"
#include "base/value.h"
#include "rules/config_data.h"

#define MAX_KEYS 64
#define MAX_SETTINGS 8

/* The rule being read: the last of config->rules. */
struct draft {
	struct rule *rule;
	uint32_t line;
	bool is_one_line;
	size_t errors_before;
	uint64_t given;		      /* BIT(index in the key table) */
	uint32_t key_lines[MAX_KEYS]; /* of the given keys */
	uint32_t rules_on_line;
	char keys[256];
	struct text keys_text;
};

struct load {
	struct config *config;
	bool want_warnings;
	bool stopped; /* a limit was passed or memory ran out: readers give up */
	const char *file;
	bool file_is_path; /* and not a label, such as LFI_RULES */
	uint32_t line;	   /* where messages point; 0 for the whole file */
	struct draft draft;
	size_t rule_capacity;
	void *names; /* a tsearch() tree of the rules' names */
	uint32_t setting_lines[MAX_SETTINGS];
	char **last_messages; /* the text that a hint joins; NULL if its message was not kept */
};

/* The arguments for "%.*s%s", which cuts a long value short. */
#define SHOWN_LENGTH 60
#define SHOW(span)                                                                        \
	(int)((span).length > SHOWN_LENGTH ? SHOWN_LENGTH : (span).length), (span).start, \
		(span).length > SHOWN_LENGTH ? "..." : ""
#define QUOTED "'%.*s%s'"

/* These return whether the message was kept, and so whether a hint is worth working out. */
bool load_error(struct load *load, const char *format, ...) PRINTF_LIKE(2, 3);
bool load_warning(struct load *load, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds to the latest message. */
void load_hint(struct load *load, const char *format, ...) PRINTF_LIKE(2, 3);
/* Hints at the nearest name, or else with @otherwise. */
void load_hint_nearest(struct load *load, const struct suggestion *nearest, const char *otherwise);
/* Says how many messages were not kept. */
void load_finish_messages(struct load *load);

/* Returns @memory. If that is NULL, reports it and stops the load. */
void *load_check_memory(struct load *load, void *memory);
char *load_copy(struct load *load, struct span text);

#endif
