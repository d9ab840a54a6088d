/* What all parts of the library need to know of the process. */
#ifndef LFI_RUNTIME_FACTS_H
#define LFI_RUNTIME_FACTS_H

#include <stdbool.h>
#include <stdint.h>

struct process_facts {
	const char *host;
	int32_t pid;
	int32_t rank;		  /* -1 for none */
	uint32_t generation;	  /* counts forks; each generation has a result file of its own */
	uint64_t first_fabric_ns; /* monotonic clock; 0 until then */
	uint64_t ring_bytes;	  /* the `ring` setting */
	uint64_t asked_order;	  /* the msg_order of all hints that found a provider */
	bool has_asked;		  /* lfi has seen such a call */
	const char *start_folder; /* relative paths are relative to it */
};

extern struct process_facts this_process;

#endif
