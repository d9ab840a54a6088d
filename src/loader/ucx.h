/*
 * With UCX_MEM_MMAP_HOOK_MODE=reloc, UCX overwrites GOT slots at its start and after every
 * dlopen(), and never calls what they held. So lfi steps back in front of it each time.
 */
#ifndef LFI_LOADER_UCX_H
#define LFI_LOADER_UCX_H

#include "loader/got/got.h"

/* Guards those of @sets that are on, each with one symbol and one skipped object. They live for
 * ever. */
int ucx_guard_start(struct got_set *sets, size_t count);
int ucx_guard_stop(void);

#endif
