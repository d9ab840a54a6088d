/* The loader's list of objects, and its global scope. */
#ifndef LFI_LOADER_GOT_SCOPE_H
#define LFI_LOADER_GOT_SCOPE_H

#include "loader/got/image.h"

/*
 * Calls @work while no object can be added or unmapped, and no other thread is in such a call or
 * in fork(). @work must call neither the dl functions nor anything that takes a lock.
 * @loads counts the objects that were ever loaded.
 */
void scope_hold(void (*work)(uint64_t loads, void *data), void *data);

/* Inside scope_hold(): visits the objects in load order, until @visit returns true. */
bool scope_each(bool (*visit)(const struct image *image, void *data), void *data);

/*
 * The default version of @name in the global scope, or NULL. It waits for any dlopen() in another
 * thread to end, and clears dlerror().
 */
void *scope_find_global(const char *name);

/*
 * Keeps the library with that definition loaded for ever. The loader keeps it for the callers that
 * it binds, but knows nothing of those that lfi binds. Clears dlerror().
 */
void scope_pin_global(const char *name);

#endif
