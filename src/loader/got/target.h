/* Where a slot leads. All of these are for use inside scope_hold(). */
#ifndef LFI_LOADER_GOT_TARGET_H
#define LFI_LOADER_GOT_TARGET_H

#include "loader/got/image.h"
#include "loader/got/symbol.h"

enum target_kind {
	TARGET_DEFINITION, /* what some object exports under that name */
	TARGET_FOREIGN,	   /* any other function: another patcher's */
	TARGET_COVERED,	   /* lfi, or an entry of the program's PLT, which has a slot of its own */
};

enum target_kind target_classify(const char *name, const void *address);

/* How the objects that are being patched were loaded. */
struct load_order {
	enum got_order order;
	size_t old_images; /* how many came before them */
};

/* What the loader would put in a lazy slot of @user if lfi were absent. NULL if that is unsure. */
void *target_predict(const struct image *user, struct got_symbol *symbol, const char *version,
		     struct load_order loaded);

#endif
