/* Notices objects that are loaded later, and functions that are looked up on a handle. */
#ifndef LFI_LOADER_LOOKUP_H
#define LFI_LOADER_LOOKUP_H

#include "loader/got/got.h"

/* dlsym(), dlvsym() and dlopen(). */
extern struct got_set lookup_set;

/* Says so, once, if the patcher had to leave a call of libfabric alone. */
void lookup_complain_of_unsure_slots(void);

#endif
