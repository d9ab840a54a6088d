/*
 * Offers the mode bits in mode=, tx_mode=, rx_mode= and mr_mode=, through the symbol version in
 * getinfo=, and prints what each answer requires.
 *
 * With use=1 it prints instead what the fixture's fi_info requires, and what comes back when that
 * is given as hints. It then sends a large message from the middle of a region.
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "fixture/fixture.h"

#define MESSAGE_BYTES (1 << 20)
#define OFFSET 1001

/* clang-format off */
static const struct keyword modes[] = {
	{ "context", FI_CONTEXT }, { "context2", FI_CONTEXT2 }, { "local_mr", 1ULL << 55 },
	{ "rx_cq_data", FI_RX_CQ_DATA }, { NULL, 0 },
};
static const struct keyword mr_modes[] = {
	{ "basic", 1 }, { "local", FI_MR_LOCAL }, { "virt_addr", FI_MR_VIRT_ADDR }, { NULL, 0 },
};
/* clang-format on */

static void print_info(const struct fi_info *info)
{
	printf("{\"provider\": \"%s\", \"domain\": \"%s\", \"type\": %d, \"mode\": %" PRIu64
	       ", \"tx_mode\": %" PRIu64 ", \"rx_mode\": %" PRIu64 ", \"mr_mode\": %d}\n",
	       info->fabric_attr->prov_name ?: "", info->domain_attr->name ?: "",
	       (int)info->ep_attr->type, info->mode, info->tx_attr->mode, info->rx_attr->mode,
	       info->domain_attr->mr_mode);
}

static void use(struct fixture_options options)
{
	struct fixture fixture;
	struct peer *from = &fixture.peers[0], *to = &fixture.peers[1];
	struct fi_context2 contexts[2];
	struct fi_info *again;

	options.buffer_size = OFFSET + MESSAGE_BYTES;
	fixture_open(&fixture, &options);
	print_info(fixture.info);
	CHECK(fi_getinfo(options.api_version, NULL, NULL, 0, fixture.info, &again));
	print_info(again);
	fi_freeinfo(again);
	if (fixture.request)
		print_info(fixture.request);
	for (size_t i = 0; i < options.buffer_size; i++)
		from->buffer[i] = (char)(i % 251);
	CHECK(RETRY(&fixture, fi_recv(to->ep, to->buffer + OFFSET, MESSAGE_BYTES, to->descriptor,
				      FI_ADDR_UNSPEC, &contexts[0])));
	CHECK(RETRY(&fixture, fi_send(from->ep, from->buffer + OFFSET, MESSAGE_BYTES,
				      from->descriptor, to->address, &contexts[1])));
	fixture_wait(&fixture, to, 1);
	fixture_wait(&fixture, from, 1);
	if (memcmp(from->buffer + OFFSET, to->buffer + OFFSET, MESSAGE_BYTES) != 0)
		die("the message arrived with other bytes");
	fixture_close(&fixture);
}

int main(int argc, char **argv)
{
	struct fi_info *hints = fi_allocinfo(), *answers;

	if (!hints)
		die("out of memory");
	arguments_init(argc, argv);
	struct fixture_options options = fixture_options_from_arguments();
	const char *version = argument("getinfo", NULL);
	__typeof__(fi_getinfo) *getinfo =
		version ? dlvsym(RTLD_DEFAULT, "fi_getinfo", version) : (void *)fi_getinfo;
	const bool uses = argument_number("use", 0);

	hints->caps = FI_MSG;
	hints->mode = options.mode = argument_keywords("mode", modes, 0);
	hints->tx_attr->mode = argument_keywords("tx_mode", modes, 0);
	hints->rx_attr->mode = argument_keywords("rx_mode", modes, 0);
	hints->domain_attr->mr_mode = (int)argument_keywords("mr_mode", mr_modes, 0);
	arguments_done();
	if (uses) {
		use(options);
	} else {
		CHECK(getinfo(options.api_version, NULL, NULL, 0, hints, &answers));
		for (const struct fi_info *answer = answers; answer; answer = answer->next)
			print_info(answer);
		fi_freeinfo(answers);
	}
	fi_freeinfo(hints);
	return 0;
}
