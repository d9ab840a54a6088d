/* Finds the ranges that a program registers over and over, in a table of fixed size. */
#ifndef LFI_ACTIONS_TRACK_REGISTRATIONS_H
#define LFI_ACTIONS_TRACK_REGISTRATIONS_H

#include "ops/call.h"

/* For each new result file. */
void registrations_reset(void);

/* For a registration that has succeeded, and whose start was noted. */
void registrations_note(const struct call *call);

#endif
