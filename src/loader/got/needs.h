/* What an object depends on, directly or not. */
#ifndef LFI_LOADER_GOT_NEEDS_H
#define LFI_LOADER_GOT_NEEDS_H

#include "loader/got/image.h"

/*
 * Inside scope_hold() or scope_each(): what the first of @root and its dependencies gives for
 * @name and @version, in the loader's order. NULL if none defines it.
 */
void *needs_find(const struct image *root, const char *name, const char *version);

/* Likewise inside: whether @address is in @root or in one of its dependencies. */
bool needs_include(const struct image *root, const void *address);

#endif
