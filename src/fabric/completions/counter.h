/*
 * Counters that a rule may add errors to. When lfi turns a receive's completion into an error, the
 * provider has counted a success already, which these managers hide from the program.
 */
#ifndef LFI_FABRIC_COMPLETIONS_COUNTER_H
#define LFI_FABRIC_COMPLETIONS_COUNTER_H

#include "fabric/completions/objects.h"

/*
 * For a rule that is about to alter a post of @counter. False if it must not: a thread waits there,
 * and the provider has no fi_cntr_adderr() to end its wait. Later waits are then cut short.
 */
bool counter_prepare(struct counter *counter);

/* Both pass over NULL. The caller holds no lock. */
void counter_add_success(struct counter *counter);
void counter_add_error(struct counter *counter);

uint64_t counter_read(struct fid_cntr *cntr);
uint64_t counter_readerr(struct fid_cntr *cntr);
int counter_set(struct fid_cntr *cntr, uint64_t value);
int counter_seterr(struct fid_cntr *cntr, uint64_t value);
int counter_wait(struct fid_cntr *cntr, uint64_t threshold, int timeout);

#endif
