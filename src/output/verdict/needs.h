/* What each waiter waits for, and whether that may still come. */
#ifndef LFI_OUTPUT_VERDICT_NEEDS_H
#define LFI_OUTPUT_VERDICT_NEEDS_H

#include "output/verdict/waits.h"

/* Lists the needs, and sets each party's stray message and outlook. False if memory ran out. */
bool party_needs_find(struct waits *waits, const struct job *job);

#endif
