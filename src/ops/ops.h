/* What the op table says about each op, and sets of ops. */
#ifndef LFI_OPS_OPS_H
#define LFI_OPS_OPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

enum op {
#define OP(id, ...) OP_##id,
#include "ops/table.def"
	OP_COUNT
};

/* The `mem` family comes last. */
#define FIRST_MEMORY_OP OP_mem_mmap

enum table {
#define TABLE(id, ...) TABLE_##id,
#include "ops/tables.def"
#undef TABLE
	TABLE_COUNT,
	/* See rows.h. */
	TABLE_fabric_tail = TABLE_fabric,
	TABLE_domain_tail = TABLE_domain,
	TABLE_collective_tail = TABLE_collective,
	TABLE_av_tail = TABLE_av
};

enum field {
#define FIELD(id, ...) FIELD_##id,
#include "ops/field_list.def"
#undef FIELD
	FIELD_COUNT
};

/* The families up to FAMILY_collective make the selector `data`. */
enum family {
	FAMILY_msg,
	FAMILY_tagged,
	FAMILY_rma,
	FAMILY_atomic,
	FAMILY_collective,
	FAMILY_cq,
	FAMILY_cntr,
	FAMILY_eq,
	FAMILY_mr,
	FAMILY_av,
	FAMILY_cm,
	FAMILY_setup,
	FAMILY_mem,
	FAMILY_COUNT
};

enum op_trait {
	OP_SEND = 1 << 0,
	OP_RECV = 1 << 1,
	OP_READ = 1 << 2,  /* RMA read, or an atomic that fetches */
	OP_WRITE = 1 << 3, /* RMA write, or an atomic that does not */
	OP_COLLECTIVE = 1 << 4,
	OP_INJECT = 1 << 5,	/* has no context and no success completion */
	OP_CQ_READ = 1 << 6,	/* providers build these from one another */
	OP_INFALLIBLE = 1 << 7, /* returns a value that cannot be an error */
	OP_OPENS = 1 << 8,
	OP_ROUTED = 1 << 9,	 /* shares its slot with other rows */
	OP_SETS_ERRNO = 1 << 10, /* and returns -1, as the C library does */
	OP_TRANSMIT = OP_SEND | OP_READ | OP_WRITE,
	OP_POST = OP_TRANSMIT | OP_RECV,
};

/* The values are those of enum fi_ep_type. Fabrics, and event queues until bound, have none. */
enum endpoint_type {
	ENDPOINT_NONE,
	ENDPOINT_MSG,
	ENDPOINT_DGRAM,
	ENDPOINT_RDM,
	ENDPOINT_TYPE_COUNT
};

#define OP_MAX_FIELDS 8

struct op_info {
	/* Arrays, since pointers would be relocated at the start of every process. */
	char name[24]; /* "fi_tsend" */
	char group[8]; /* "send", or "" */
	enum family family;
	enum table table;
	uint16_t slot; /* in words from the table's start */
	uint16_t traits;
	uint8_t field_count;
	uint8_t fields[OP_MAX_FIELDS]; /* enum field */
	uint64_t field_set;	       /* BIT(enum field) */
};

extern const struct op_info op_infos[OP_COUNT];

const char *family_name(enum family family);
/* "msg", "dgram", "rdm", or "" for ENDPOINT_NONE. */
const char *endpoint_type_name(enum endpoint_type type);

static inline bool op_has_field(enum op op, enum field field)
{
	return op_infos[op].field_set & BIT(field);
}

/* Whether a successful call is followed by a completion. */
static inline bool op_completes(enum op op)
{
	return (op_infos[op].traits & (OP_POST | OP_COLLECTIVE)) &&
	       !(op_infos[op].traits & OP_INJECT);
}

/* A transmit or a collective. @info is NULL for an op of a later lfi. */
static inline bool op_is_outgoing(const struct op_info *info)
{
	return info && (info->traits & (OP_TRANSMIT | OP_COLLECTIVE));
}

static inline bool op_blocks(enum op op)
{
	return op_has_field(op, FIELD_timeout);
}

#define OP_MASK_WORDS ((OP_COUNT + 63) / 64)

struct op_mask {
	uint64_t words[OP_MASK_WORDS];
};

static inline bool op_mask_has(const struct op_mask *mask, enum op op)
{
	return mask->words[op / 64] & BIT(op % 64);
}

static inline void op_mask_add(struct op_mask *mask, enum op op)
{
	mask->words[op / 64] |= BIT(op % 64);
}

static inline void op_mask_remove(struct op_mask *mask, enum op op)
{
	mask->words[op / 64] &= ~BIT(op % 64);
}

static inline void op_mask_add_all(struct op_mask *mask, const struct op_mask *more)
{
	for (size_t i = 0; i < OP_MASK_WORDS; i++)
		mask->words[i] |= more->words[i];
}

static inline void op_mask_remove_all(struct op_mask *mask, const struct op_mask *less)
{
	for (size_t i = 0; i < OP_MASK_WORDS; i++)
		mask->words[i] &= ~less->words[i];
}

static inline bool op_mask_is_empty(const struct op_mask *mask)
{
	uint64_t any = 0;

	for (size_t i = 0; i < OP_MASK_WORDS; i++)
		any |= mask->words[i];
	return !any;
}

#define for_each_op(each) for (enum op each = 0; (each) < OP_COUNT; (each)++)

#endif
