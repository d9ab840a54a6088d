/*
 * The tests build this with gcc's ASan. It sends count= messages, prints how many, and with bug=1
 * then writes past a block. With -DOWN_OPTIONS it has default options of its own.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "fixture/fixture.h"

#ifdef OWN_OPTIONS
const char *own_options(void) __asm__("__asan_default_options");
const char *own_options(void)
{
	return OWN_OPTIONS;
}
#endif

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const uint64_t count = argument_number("count", 5), bug = argument_number("bug", 0);
	struct fixture fixture;
	struct peer *from = &fixture.peers[0], *to = &fixture.peers[1];
	volatile char *block = malloc(1);

	arguments_done();
	fixture_open(&fixture, &options);
	for (uint64_t i = 1; i <= count; i++) {
		CHECK(RETRY(&fixture,
			    fi_recv(to->ep, to->buffer, 8, to->descriptor, FI_ADDR_UNSPEC, NULL)));
		CHECK(RETRY(&fixture, fi_inject(from->ep, from->buffer, 8, to->address)));
		fixture_wait(&fixture, to, i);
	}
	printf("{\"received\": %" PRIu64 "}\n", to->completions);
	fflush(stdout);
	block[bug] = 0;
	free((void *)block);
	fixture_close(&fixture);
	return 0;
}
