/* Reads the config when the process starts, and makes the library ready if a rule applies. */
#ifndef LFI_INTERCEPT_PROCESS_H
#define LFI_INTERCEPT_PROCESS_H

#include "intercept/applied.h"

/* Reads the config, the first time. Another library's constructor may get here before lfi's. */
void process_init(void);

/* For the constructor: process_init(), unless the prefilter shows that no rule can match. */
void process_start(void);

/* Reports a bad config, the first time. Programs that never use libfabric must stay quiet. */
void process_meets_libfabric(void);

/* To be called after a consumer has registered. */
void process_welcome_consumer(void);

#endif
