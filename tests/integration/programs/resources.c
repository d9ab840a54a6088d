/*
 * scene=churn      opens and closes count= endpoints; prints its memory after 1,000 and at the end
 * scene=leftovers  closes two objects that are in use, and exits with everything open
 * scene=abandon    closes a queue that is in use, and ends without touching anything again
 */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ledger/node.h"

#define WARM_UP 1000

static void print_memory(void)
{
	const struct mallinfo2 heap = mallinfo2();
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	/* Not to stdout, whose buffer would be allocated in between. */
	fprintf(stderr, "{\"heap\": %zu, \"resident\": %ld}\n", heap.uordblks + heap.hblkhd,
		usage.ru_maxrss * 1024);
}

static void play_churn(struct node *node)
{
	const uint64_t count = argument_number("count", WARM_UP);

	node_open(node, node_hints(FI_EP_DGRAM, FI_MSG));
	for (uint64_t i = 1; i <= count; i++) {
		struct fid_ep *ep;

		MUST(fi_endpoint, node->domain, node->info, &ep, NULL);
		node_enable(node, ep);
		MUST(fi_close, &ep->fid);
		if (i == WARM_UP || i == count)
			print_memory();
	}
}

static void play_leftovers(struct node *node)
{
	node_open(node, node_hints(FI_EP_RDM, FI_MSG | FI_RMA));
	node_open_endpoint(node);
	node_register(node);
	EXPECT(TRY(fi_close, &node->cq->fid) == -FI_EBUSY);
	EXPECT(TRY(fi_close, &node->fabric->fid) == -FI_EBUSY);
	node_exchange(node, node->ep, node->ep, node->self, 3);
	ledger_print();
	exit(0);
}

static void play_abandon(struct node *node)
{
	node_open(node, node_hints(FI_EP_RDM, FI_MSG));
	node_open_endpoint(node);
	EXPECT(TRY(fi_close, &node->cq->fid) == -FI_EBUSY);
	ledger_print();
	fflush(stdout);
	_exit(0);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = { { "churn", play_churn },
					       { "leftovers", play_leftovers },
					       { "abandon", play_abandon } };

	return play_scene(argc, argv, scenes, ARRAY_LENGTH(scenes));
}
