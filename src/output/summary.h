/* The table that a process prints about itself at exit. */
#ifndef LFI_OUTPUT_SUMMARY_H
#define LFI_OUTPUT_SUMMARY_H

#include "results/source.h"

/* The text report of one process, for heap_free(); NULL if it cannot be read or memory ran out. */
char *summary_of(read_fn *read, void *from);

#endif
