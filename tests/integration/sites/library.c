/* A communication library whose one call, ENTRY, polls for 100 ms or blocks for a minute. */
#include "../programs/fixture/fixture.h"

#define POLLING_NS UINT64_C(100000000)
#define BLOCKING_MS 60000

void library_open(void);
int ENTRY(bool blocks);

static struct fixture fixture;

void library_open(void)
{
	struct fixture_options options = fixture_options_from_arguments();

	options.wait_object = FI_WAIT_UNSPEC;
	fixture_open(&fixture, &options);
}

static __attribute__((noinline)) int progress(bool blocks)
{
	const uint64_t end = now_ns() + POLLING_NS;
	struct fi_cq_tagged_entry entry;

	if (blocks)
		fi_cq_sread(fixture.peers[0].cq, &entry, 1, NULL, BLOCKING_MS);
	while (now_ns() < end)
		fi_cq_read(fixture.peers[0].cq, &entry, 1);
	return blocks;
}

/* An optimiser makes this call a jump, so the entry is in no stack. */
int ENTRY(bool blocks)
{
	return progress(blocks);
}
