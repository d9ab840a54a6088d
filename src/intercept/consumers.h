/* The registered consumers. A set of them is a bit mask, in order of registration. */
#ifndef LFI_INTERCEPT_CONSUMERS_H
#define LFI_INTERCEPT_CONSUMERS_H

#include <lfi/lfi.h>

#include "actions/rule.h"

#define MAX_CONSUMERS 32

struct consumer {
	struct lfi_hooks hooks;
	const char *plugin; /* the plugin= that loaded it, or NULL */
};

/* The hooks of an entry do not change once it is counted. */
extern struct consumer consumers[MAX_CONSUMERS];

uint32_t consumer_count(void);

/* Takes a struct of any release. Returns 0 or -FI_EINVAL. */
int consumer_add(const struct lfi_hooks *hooks, size_t size);

/* The consumer's call hook for @op, or NULL. */
void *consumer_hook(const struct consumer *consumer, enum op op);

/* Of the first @count consumers, those that a `hook` rule lets run. */
uint32_t consumers_of_rule(const struct rule *rule, uint32_t count);

/* Loads the plugins of the rules that apply. One that fails is an error of the config. */
void consumers_load_plugins(void);

static inline const struct consumer *first_consumer(uint32_t set)
{
	return &consumers[__builtin_ctz(set)];
}

#endif
