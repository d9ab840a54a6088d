/* The managers of a queue that holds completions. */
#ifndef LFI_FABRIC_COMPLETIONS_READING_H
#define LFI_FABRIC_COMPLETIONS_READING_H

#include "ops/rows.h"

ssize_t reading_read(struct fid_cq *cq, void *buffer, size_t count);
ssize_t reading_readfrom(struct fid_cq *cq, void *buffer, size_t count, fi_addr_t *sources);
ssize_t reading_sread(struct fid_cq *cq, void *buffer, size_t count, const void *condition,
		      int timeout);
ssize_t reading_sreadfrom(struct fid_cq *cq, void *buffer, size_t count, fi_addr_t *sources,
			  const void *condition, int timeout);
ssize_t reading_readerr(struct fid_cq *cq, struct fi_cq_err_entry *entry, uint64_t flags);
const char *reading_strerror(struct fid_cq *cq, int prov_errno, const void *err_data, char *buffer,
			     size_t length);
int reading_signal(struct fid_cq *cq);
int reading_trywait(struct fid_fabric *fabric, struct fid **fids, int count);

struct queue;

/*
 * Fetches and holds what the provider has, so that a counter can show the failures in it. Another
 * thread may just have taken one: with @must_be_current, this waits until that is held too.
 */
void reading_fetch_for_counter(struct queue *queue, bool must_be_current);

#endif
