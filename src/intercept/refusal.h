/* Keeps the latest fi_getinfo() that libfabric failed, until the process gets a provider. */
#ifndef LFI_INTERCEPT_REFUSAL_H
#define LFI_INTERCEPT_REFUSAL_H

#include "results/hints.h"

/* After libfabric's @getinfo has answered the program. It may make the result file. Keeps errno. */
void refusal_note_answer(const void *getinfo, const struct getinfo_request *request, int result);

/* The process has opened a fabric. */
void refusal_end(void);

#endif
