/* Finds the stuck processes that wait for each other. */
#ifndef LFI_OUTPUT_VERDICT_CYCLES_H
#define LFI_OUTPUT_VERDICT_CYCLES_H

#include "output/verdict/waits.h"

/* Sets each party's cycle. False if memory ran out. */
bool cycles_find(struct waits *waits);

#endif
