/* Notices objects that are loaded later, and functions that are looked up on a handle. */
#ifndef LFI_LOADER_LOOKUP_H
#define LFI_LOADER_LOOKUP_H

#include "loader/got/got.h"

/* dlsym() and dlvsym(). */
extern struct got_set lookup_set;

#endif
