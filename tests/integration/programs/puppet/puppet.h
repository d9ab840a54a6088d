/* What the parts of the puppet share. Each command prints one JSON value, without a line end. */
#ifndef LFI_TESTS_PUPPET_H
#define LFI_TESTS_PUPPET_H

#include "fixture/calls.h"

#define NS_PER_MS UINT64_C(1000000)

extern struct fixture fixture;

/* The peer whose number the argument @name holds. */
struct peer *peer_argument(const char *name, uint64_t fallback);
/* The counter of peer=: peer 0 transmits, and peer 1 receives. */
struct fid_cntr *counter_argument(void);
/* Makes the provider progress, and takes no completion. */
void nudge(void);

void command_post(void);

void command_collect(void);
void command_read(void);
void command_readerr(void);
void command_block(void);
void command_join(void);
void command_trywait(void);
void command_poll(void);

#endif
