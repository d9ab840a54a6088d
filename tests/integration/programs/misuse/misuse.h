/* What the steps of a scene share. Each step takes its arguments from program.h. */
#ifndef LFI_TESTS_MISUSE_H
#define LFI_TESTS_MISUSE_H

#include "fixture/fixture.h"

#define NODE_LIMIT 3
#define REGION_LIMIT 4
#define MEMORY_BYTES (1 << 20)

/* An endpoint that has its own address at 0 in its AV, and so is its own peer. */
struct node {
	struct fid_domain *domain;
	struct fid_av *av;
	struct fid_cq *cq;
	struct fid_cntr *counter;
	struct fid_ep *ep;
};

/* Buffers are offsets into this. Its second half is the target of RMA and atomics. */
extern char *memory;
extern const struct keyword bits[];

/* objects.c */
struct node *node_argument(void);
void *descriptor_named(const char *name);
uint64_t target_key(void);
void open_node(void);
void open_connected(void);
void enable_node(void);
void close_endpoint(void);
void close_queue(void);
void insert_peer(void);
void remove_peer(void);
void register_region(void);
void close_region(void);

/* posts.c. False if there is no call of that name. */
bool post(const char *name);
void cancel(void);

/* threads.c */
void hold(void);
/* Runs @step while the held thread, if there is one, stays inside its call. */
void beside_held(void (*step)(const char *), const char *name);

#endif
