/*
 * Redirects the calls that loaded objects make through their GOT. "The patcher" in
 * docs/architecture.md has the design.
 *
 * Any thread may call these, with none of lfi's locks held. They keep errno, and those that return
 * an int give 0 or a negative errno value, after doing all that they could.
 */
#ifndef LFI_LOADER_GOT_GOT_H
#define LFI_LOADER_GOT_GOT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"
#include "loader/got/symbol.h"

/* Symbols that are switched together. A set lives for ever. */
struct got_set {
	struct got_symbol *symbols;
	size_t count;
	/* A library that defines one of these names, which end in NULL, is left alone. */
	const char *const *skipped;

	/* The rest is the patcher's. */
	bool on;
	bool listed;
	struct got_set *older;
};

/* What replacements[@index] has to call. */
static inline void *got_next(const struct got_symbol *symbol, size_t index)
{
	return ACQUIRE(&symbol->next[index]);
}

/* A replacement whose address was copied is still called after got_stop(), and should ask. */
static inline bool got_is_on(const struct got_set *set)
{
	return ACQUIRE(&set->on);
}

struct image;

/* Whether @set leaves the object alone. It does so with lfi itself. */
bool got_skips(const struct got_set *set, const struct image *image);

/* Patches every object. -ENOSPC: a symbol has too few replacements. Clears dlerror(). */
int got_start(struct got_set *set);

/* Restores every slot that still holds a replacement. */
int got_stop(struct got_set *set);

/* Patches the objects that were loaded since the last look. If there are any, clears dlerror(). */
int got_catch_up(void);

/* Holds for the objects that this thread patches, until it is called again. */
void got_expect(enum got_order order);

/* Turns *@function into the replacement that calls it, unless it is lfi's own. */
int got_wrap(struct got_symbol *symbol, void **function);

#endif
