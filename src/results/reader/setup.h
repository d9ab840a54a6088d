/* How a process was started, what it asked of libfabric, and what it got. Strings are the job's. */
#ifndef LFI_RESULTS_READER_SETUP_H
#define LFI_RESULTS_READER_SETUP_H

#include <stdbool.h>
#include <stddef.h>

#include "results/layout_setup.h"

struct process_lineage {
	const char *job_name; /* NULL in the file of an older lfi */
	uint32_t flags;	      /* enum lineage_flag */
	int32_t parent;
	int32_t group;
};

struct process_library {
	const char *path; /* NULL if the process is not known to have called libfabric */
	uint32_t flags;	  /* enum library_flag */
	uint32_t version;
	struct file_stamp stamp;
	const char **variables; /* FI_NAME=VALUE, sorted */
	size_t variable_count;
};

struct process_domain {
	const char *provider;
	const char *fabric;
	const char
		*name; /* empty if no rule selected the provider: then only the fabric is known */
	uint32_t threading;
	uint64_t mode;
	uint64_t mr_mode;
	/* Of its endpoints, or, while none is known, the source address of its fi_info. */
	const char *addresses[MAX_DOMAIN_ADDRESSES];
	size_t address_count;
	bool has_endpoint_address;
};

struct hint {
	const struct hint_field *field;
	const char *text; /* as in the file */
	uint64_t number;
};

struct process_refusal {
	uint64_t count; /* 0 if no call failed */
	uint64_t error;
	uint32_t flags; /* enum refusal_flag */
	uint32_t parts;
	struct hint *hints; /* no field is there twice */
	size_t hint_count;
};

struct process_setup {
	struct process_lineage lineage;
	struct process_library library;
	struct process_domain *domains;
	size_t domain_count;
	struct process_refusal refusal;
};

/* Healthy programs fail some fi_getinfo() calls too, and go on to one that succeeds. */
static inline bool setup_lacks_provider(const struct process_setup *setup)
{
	return setup->refusal.count && !(setup->refusal.flags & REFUSAL_OVERCOME);
}

#endif
