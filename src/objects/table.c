#include "objects/table.h"

#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "ops/rows.h"

#define MAX_WORDS 256

static const struct {
	uint8_t mandatory;
	uint8_t known;
} lengths[TABLE_COUNT] = {
#define TABLE(id, type, last) \
	[TABLE_##id] = { offsetof(type, last) / sizeof(void *) + 1, sizeof(type) / sizeof(void *) },
#include "ops/tables.def"
#undef TABLE
};

bool memory_is_readable(const void *address)
{
	KEEP_ERRNO();
	char byte;
	const struct iovec to = { &byte, 1 }, from = { (void *)address, 1 };

	return process_vm_readv(getpid(), &to, 1, &from, 1, 0) >= 0 || errno != EFAULT;
}

size_t table_words(enum table table, void *const *source)
{
	const size_t claimed = (uintptr_t)source[0] / sizeof(void *);
	size_t words = lengths[table].mandatory;

	for (; words < claimed && words < MAX_WORDS; words++) {
		if ((uintptr_t)&source[words] % SMALLEST_PAGE == 0 &&
		    !memory_is_readable(&source[words]))
			break;
	}
	return words;
}

size_t table_capacity(enum table table, size_t words)
{
	static const uint8_t with_tail[TABLE_COUNT] = {
		[TABLE_fabric] = sizeof(fabric_tail_table),
		[TABLE_domain] = sizeof(domain_tail_table),
		[TABLE_collective] = sizeof(collective_tail_table),
		[TABLE_av] = sizeof(av_tail_table),
	};
	const size_t known = MAX(lengths[table].known, with_tail[table] / sizeof(void *));

	return words > known ? words : known;
}

__attribute__((no_sanitize("address", "thread"), noinline)) void *table_read(void *const *source,
									     size_t index)
{
	return source[index];
}

void ***table_pointer(const void *fid, enum table table)
{
	size_t offset = offsetof(struct fid_ep, ops);

	switch (table) {
	case TABLE_fid:
		offset = offsetof(struct fid, ops);
		break;
	case TABLE_mr:
		offset = offsetof(struct fid_domain, mr);
		break;
	case TABLE_cm:
		offset = offsetof(struct fid_ep, cm);
		break;
	case TABLE_msg:
		offset = offsetof(struct fid_ep, msg);
		break;
	case TABLE_rma:
		offset = offsetof(struct fid_ep, rma);
		break;
	case TABLE_tagged:
		offset = offsetof(struct fid_ep, tagged);
		break;
	case TABLE_atomic:
		offset = offsetof(struct fid_ep, atomic);
		break;
	case TABLE_collective:
		offset = offsetof(struct fid_ep, collective);
		break;
	default: /* an object's main table comes first */
		break;
	}
	return (void ***)((uintptr_t)fid + offset);
}
