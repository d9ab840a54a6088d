/* A function whose GOT slots are redirected, and how objects look it up. */
#ifndef LFI_LOADER_GOT_SYMBOL_H
#define LFI_LOADER_GOT_SYMBOL_H

#include <stdbool.h>
#include <stddef.h>

#define GOT_MAX_REPLACEMENTS 16

/*
 * Slots of one name lead to different functions: other versions, other copies of a library, other
 * patchers. So a symbol has several replacements, and each stands for one such function.
 */
struct got_symbol {
	const char *name;
	void *replacements[GOT_MAX_REPLACEMENTS]; /* NULL after the last */
	/* Unlike the C library, its library may be unloaded, outside the global scope, or there
	 * twice. */
	bool has_copies;

	/* The rest is the patcher's. */
	bool has_unsure_slot; /* a lazy one was left alone, as it could lead to either copy */
	bool needs_pin; /* a slot leads to the global one, which its object does not depend on */
	bool next_is_definition[GOT_MAX_REPLACEMENTS];
	void *next[GOT_MAX_REPLACEMENTS];
	void *global;
};

/* Where an object looks first for a symbol. The loader does not tell. */
enum got_order {
	GOT_ORDER_UNKNOWN,
	GOT_GLOBAL_FIRST,
	GOT_OWN_FIRST, /* RTLD_DEEPBIND */
};

#endif
