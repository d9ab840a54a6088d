/* Tells of waits, in words and as a tree. */
#ifndef LFI_OUTPUT_VERDICT_WAIT_TEXT_H
#define LFI_OUTPUT_VERDICT_WAIT_TEXT_H

#include "output/text/page.h"
#include "output/tree.h"
#include "output/verdict/waits.h"

/* The need that tells most about its wait, or NULL. */
const struct party_need *party_main_need(const struct party *party);

/* Adds "MPI_Ssend at ring.c:12", for a waiter. */
void text_add_call(struct text *text, const struct party *party);
/* Adds "rank 0 has waited 4 s in MPI_Ssend at ring.c:12 for rank 1". */
void text_add_wait(struct text *text, const struct waits *waits, const struct party *party);
/* Adds "rank 2 is stopped, and last called libfabric 4 s ago". */
void text_add_absence(struct text *text, const struct waits *waits, const struct party *party);

/* A line for each of a few waiters that @summary does not tell of, culprits first. */
void waits_print(struct page *page, const struct waits *waits, const char *summary);
/* False if memory ran out. */
bool waits_emit(struct emitter *out, const struct waits *waits);

#endif
