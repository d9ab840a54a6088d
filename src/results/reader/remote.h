/* Where a call was made, and to whom. Strings are the job's. */
#ifndef LFI_RESULTS_READER_REMOTE_H
#define LFI_RESULTS_READER_REMOTE_H

#include <stdint.h>

/* Either string is empty for a call that has none. */
struct job_channel {
	const char *provider;
	const char *endpoint;
};

#define NO_FI_ADDR UINT64_MAX

/* The other end of a call. */
struct remote {
	uint64_t fi_addr;	       /* NO_FI_ADDR for any, or on a connected endpoint */
	const char *address;	       /* NULL if it is not known */
	const struct process *process; /* set by job_finish(), if just one can have the address */
};

#endif
