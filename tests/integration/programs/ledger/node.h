/* The objects that endpoints need, opened through the ledger. Endpoints talk to themselves. */
#ifndef LFI_TESTS_NODE_H
#define LFI_TESTS_NODE_H

#include "ledger.h"

#define NODE_WORDS 64
#define ADDRESS_BYTES 256
#define MESSAGE_BYTES 40

struct node {
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_av *av; /* NULL for connected endpoints */
	struct fid_cq *cq;
	struct fid_eq *eq;
	struct fid_ep *ep; /* from node_open_endpoint() */
	fi_addr_t self;
	uint64_t completions; /* read, and not yet waited for */
	uint64_t words[NODE_WORDS];
};

struct scene {
	const char *name;
	void (*play)(struct node *node);
};

/* A whole program: plays the scene= on the provider=, closes the node and prints the ledger. */
int play_scene(int argc, char **argv, const struct scene *scenes, size_t count);

struct fi_info *node_hints(enum fi_ep_type type, uint64_t caps);
/* Frees @hints. */
void node_open(struct node *node, struct fi_info *hints);
/* Binds the node's queues and address vector to @ep, and enables it. */
void node_enable(struct node *node, struct fid_ep *ep);
fi_addr_t node_insert(struct node *node, struct fid_ep *ep);
/* Enables node->ep, which it opens unless the caller has, and inserts its address. */
void node_open_endpoint(struct node *node);
struct fid_mr *node_register(struct node *node);

void node_progress(struct node *node, uint64_t deadline);
void node_wait(struct node *node, uint64_t completions);
/* Waits for an event of the @expected type, and gives the fi_info in it, if any. */
struct fi_info *node_event(struct node *node, uint32_t expected);
/* Sends @count messages of MESSAGE_BYTES, and checks what arrives. */
void node_exchange(struct node *node, struct fid_ep *from, struct fid_ep *to, fi_addr_t address,
		   uint64_t count);

/* As MUST_BYTES, with progress for as long as the provider says -FI_EAGAIN. */
#define POST(node, bytes, function, ...)                                                  \
	({                                                                                \
		const uint64_t deadline_ = deadline_from_now();                           \
		ssize_t posted_;                                                          \
                                                                                          \
		while ((posted_ = TRY_BYTES(bytes, function, __VA_ARGS__)) == -FI_EAGAIN) \
			node_progress(node, deadline_);                                   \
		check_result(posted_, #function);                                         \
	})

#endif
