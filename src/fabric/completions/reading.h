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
int reading_signal(struct fid_cq *cq);
int reading_trywait(struct fid_fabric *fabric, struct fid **fids, int count);

#endif
