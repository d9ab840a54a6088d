/* The chunks that say how a process was started, what it asked of libfabric, and what it got. */
#ifndef LFI_RESULTS_LAYOUT_SETUP_H
#define LFI_RESULTS_LAYOUT_SETUP_H

#include "results/layout.h"

enum lineage_flag {
	LINEAGE_FORKED = 1 << 0,  /* it has its rank from the process that it was forked from */
	LINEAGE_SPAWNED = 1 << 1, /* by MPI_Comm_spawn(), which numbers ranks from 0 again */
	LINEAGE_MPI = 1 << 2,	  /* an MPI launcher started it */
};

/* String: what the launcher calls the job; may be empty. */
struct lineage_chunk {
	struct chunk chunk;
	uint32_t flags; /* enum lineage_flag */
	int32_t parent;
	int32_t group; /* its process group */
	uint32_t reserved;
};

enum library_flag {
	LIBRARY_OPENED_FABRIC = 1 << 0, /* of any provider, whether a rule selects it or not */
	LIBRARY_CUT = 1 << 1,		/* some variables found no room */
};

/* Tells a file from another that has taken its place. */
struct file_stamp {
	uint64_t inode;
	uint64_t size;
	uint64_t modified_s;
	uint64_t owner;
};

/*
 * The libfabric that the process called. Strings: its path, empty if it is linked into the program,
 * and then NAME=VALUE for each FI_* variable.
 */
struct library_chunk {
	struct chunk chunk;
	uint32_t flags;	  /* enum library_flag */
	uint32_t version; /* fi_version(); 0 if it is not known */
	struct file_stamp stamp;
};

#define MAX_VARIABLES 128
#define MAX_DOMAINS 64
#define MAX_DOMAIN_ADDRESSES 8

/*
 * Domains that were opened alike, numbered from 0 in file order. Strings: the source address of the
 * fi_info, provider, fabric, domain. A later chunk with the same index has only one string: the
 * address of an endpoint there.
 */
struct domain_chunk {
	struct chunk chunk;
	uint32_t index;
	uint32_t threading;
	uint64_t mode;
	uint64_t mr_mode;
};

enum refusal_flag {
	REFUSAL_OVERCOME = 1 << 0, /* the process has got a provider since */
	REFUSAL_CUT = 1 << 1,	   /* a value was too long to keep */
};

#define REFUSAL_TAIL_BYTES 8192

/*
 * The latest fi_getinfo() that libfabric failed; each failure overwrites it. Strings: a name and a
 * value for each field of hints.h that was set, up to an empty name. A number is in decimal, and an
 * address is its bytes in hex, a space, and its usual spelling.
 */
struct refusal_chunk {
	struct chunk chunk;
	uint32_t flags; /* enum refusal_flag */
	uint32_t parts; /* a bit for each enum hint_part whose pointer was not NULL */
	uint64_t error;
	uint64_t count; /* of failed calls */
};

#endif
