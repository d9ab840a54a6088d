/* The second half of messages.h. */
#ifndef LFI_RESULTS_READER_MATCHING_H
#define LFI_RESULTS_READER_MATCHING_H

#include "results/reader/messages.h"

typedef void match_fn(void *data, const struct message_end *send,
		      const struct message_end *receive);

/* Gives @visit each pair that is certain. Call it once, after the last process. */
void messages_match(struct messages *messages, match_fn *visit, void *data);

#endif
