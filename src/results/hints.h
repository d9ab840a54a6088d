/* The table of all that a program can ask of fi_getinfo(). It drives noting, printing and replay.
 */
#ifndef LFI_RESULTS_HINTS_H
#define LFI_RESULTS_HINTS_H

#include <rdma/fabric.h>
#include <stdbool.h>

struct getinfo_request {
	uint32_t version;
	const char *node;
	const char *service;
	uint64_t flags;
	const struct fi_info *hints;
};

/* The struct that a field lies in. Result files hold these numbers. */
enum hint_part {
	PART_REQUEST,
	PART_INFO,
	PART_TX,
	PART_RX,
	PART_EP,
	PART_DOMAIN,
	PART_FABRIC,
	PART_COUNT
};

enum hint_kind {
	HINT_NUMBER,
	HINT_HEX,
	HINT_VERSION,
	HINT_ENDPOINT,
	HINT_ADDRESS_FORMAT,
	HINT_THREADING,
	HINT_PROGRESS,
	HINT_RESOURCES,
	HINT_AV,
	/* Sets of bits that the program asks for. */
	HINT_CAPS,
	HINT_OP_FLAGS,
	HINT_ORDER,
	HINT_CALL_FLAGS,
	/* Sets of bits that the program can live with, so that 0 asks the most. */
	HINT_MODE,
	HINT_MR_MODE,

	HINT_STRING,
	HINT_ADDRESS,
	HINT_OBJECT, /* a pointer that means nothing in another process */
};

static inline bool hint_is_bits(enum hint_kind kind)
{
	return kind >= HINT_CAPS && kind <= HINT_MR_MODE;
}

static inline bool hint_is_mode(enum hint_kind kind)
{
	return kind == HINT_MODE || kind == HINT_MR_MODE;
}

/* It holds no pointer, which would need relocating at the start of every process. */
struct hint_field {
	char name[32];
	uint8_t part; /* enum hint_part */
	uint8_t kind; /* enum hint_kind */
	uint8_t size;
	uint8_t since; /* callers of fi_getinfo@FABRIC_1.N have it from this N on */
	uint16_t offset;
};

#define HINT_FIELD_COUNT 75
#define NEWEST_ABI 10

/* Of two answers that are as short, `lfi why` gives the one that comes first here. */
extern const struct hint_field hint_fields[HINT_FIELD_COUNT];

/* NULL if only a newer lfi knows it. */
const struct hint_field *hint_field_named(const char *name);

/* NULL if @request lacks that part. */
const void *hint_part_of(const struct getinfo_request *request, enum hint_part part);

/* The number or the pointer in a field; 0 if @request lacks its part. */
uint64_t hint_get(const struct getinfo_request *request, const struct hint_field *field);
/* @request and its parts must be writable. It does nothing if the part is missing. */
void hint_set(struct getinfo_request *request, const struct hint_field *field, uint64_t value);

/* The member that holds the length of a HINT_ADDRESS. */
struct hint_field hint_length_of(const struct hint_field *address);

#endif
