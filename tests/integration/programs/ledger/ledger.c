#include "ledger.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct entry {
	const char *name;
	struct tally tally;
	uint64_t shortest_ns;
	int first_errno;
};

static struct entry entries[LIST_LIMIT];
static size_t entry_count;
static uint64_t start_ns;

void ledger_begin(void)
{
	start_ns = now_ns();
	errno = EDOM;
}

static struct entry *entry_named(const char *name)
{
	for (size_t i = 0; i < entry_count; i++)
		if (strcmp(entries[i].name, name) == 0)
			return &entries[i];
	EXPECT(entry_count < ARRAY_LENGTH(entries));
	entries[entry_count] =
		(struct entry){ .name = name, .shortest_ns = UINT64_MAX, .first_errno = errno };
	return &entries[entry_count++];
}

ssize_t ledger_end(const char *name, size_t bytes, ssize_t result)
{
	struct entry *entry = entry_named(name);
	const uint64_t duration = now_ns() - start_ns;

	if (duration < entry->shortest_ns)
		entry->shortest_ns = duration;
	return tally_add(&entry->tally, result, bytes);
}

void ledger_print(void)
{
	printf("{\"calls\": {");
	for (size_t i = 0; i < entry_count; i++) {
		printf("%s", i ? ", " : "");
		tally_print(entries[i].name, &entries[i].tally);
	}
	printf("}, \"details\": {");
	for (size_t i = 0; i < entry_count; i++)
		printf("%s\"%s\": {\"shortest_ns\": %" PRIu64 ", \"errno\": %d}", i ? ", " : "",
		       entries[i].name, entries[i].shortest_ns, entries[i].first_errno);
	printf("}}\n");
}
