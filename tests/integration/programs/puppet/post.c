/* The command that posts: the calls of the fixture, atomics, and calls with other flags. */
#include <inttypes.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_tagged.h>
#include <stdio.h>
#include <string.h>

#include "puppet.h"

#define BUFFER(offset) (request->local->buffer + (offset))
#define DESCRIPTOR request->local->descriptor
#define COUNT (request->size / sizeof(uint64_t))
#define TARGET \
	request->remote->address, request->remote->remote_address, request->remote->key, FI_UINT64
#define MESSAGE(peer)                                                                          \
	&(struct fi_msg)                                                                       \
	{                                                                                      \
		&(struct iovec){ BUFFER(0), request->size }, &(void *){ DESCRIPTOR }, 1, peer, \
			request->context, 0                                                    \
	}
#define TAGGED                                                                           \
	&(struct fi_msg_tagged)                                                          \
	{                                                                                \
		.addr = FI_ADDR_UNSPEC, .tag = request->tag, .context = request->context \
	}

/* clang-format off */
#define EACH_CALL(CALL) \
	CALL(fi_atomic, fi_atomic, BUFFER(0), COUNT, DESCRIPTOR, TARGET, FI_SUM, request->context) \
	CALL(fi_inject_atomic, fi_inject_atomic, BUFFER(0), COUNT, TARGET, FI_SUM) \
	CALL(fi_fetch_atomic, fi_fetch_atomic, BUFFER(0), COUNT, DESCRIPTOR, BUFFER(1024), \
	     DESCRIPTOR, TARGET, FI_SUM, request->context) \
	CALL(fi_compare_atomic, fi_compare_atomic, BUFFER(0), COUNT, DESCRIPTOR, BUFFER(2048), \
	     DESCRIPTOR, BUFFER(1024), DESCRIPTOR, TARGET, FI_CSWAP, request->context) \
	CALL(unsignalled_send, fi_sendmsg, MESSAGE(request->remote->address), 0) \
	CALL(batched_send, fi_sendmsg, MESSAGE(request->remote->address), FI_MORE | FI_COMPLETION) \
	CALL(delivered_send, fi_sendmsg, MESSAGE(request->remote->address), \
	     FI_DELIVERY_COMPLETE | FI_COMPLETION) \
	CALL(fenced_send, fi_sendmsg, MESSAGE(request->remote->address), FI_FENCE | FI_COMPLETION) \
	CALL(unreadable_inject, fi_inject, (void *)1, request->size, request->remote->address) \
	CALL(probe, fi_trecvmsg, TAGGED, FI_PEEK | FI_COMPLETION) \
	CALL(discard, fi_trecvmsg, TAGGED, FI_PEEK | FI_DISCARD | FI_COMPLETION) \
	CALL(unsignalled_recv, fi_recvmsg, MESSAGE(FI_ADDR_UNSPEC), 0) \
	CALL(multi_recv, fi_recvmsg, MESSAGE(FI_ADDR_UNSPEC), FI_MULTI_RECV | FI_COMPLETION)
/* clang-format on */

#define DEFINE_POST(name, function, ...)                          \
	static ssize_t post_##name(const struct request *request) \
	{                                                         \
		return function(request->local->ep, __VA_ARGS__); \
	}
EACH_CALL(DEFINE_POST)

#define ROW(call, ...) { .name = #call, .post = post_##call },
static const struct call more_calls[] = { EACH_CALL(ROW) };

static const struct call *call_argument(void)
{
	const char *name = argument("call", "");

	for (size_t i = 0; i < ARRAY_LENGTH(more_calls); i++)
		if (strcmp(more_calls[i].name, name) == 0)
			return &more_calls[i];
	return call_named(name);
}

/* Repeats the call for up to ms= while it says -FI_EAGAIN. */
void command_post(void)
{
	const struct call *call = call_argument();
	struct peer remote = *peer_argument("to", 1);
	const struct request request = { .local = peer_argument("peer", 0),
					 .remote = &remote,
					 .size = argument_number("size", 0),
					 .tag = argument_number("tag", 0),
					 .context = (void *)argument_number("context", 0) };
	const uint64_t deadline = now_ns() + argument_number("ms", 20000) * NS_PER_MS;
	ssize_t result;

	remote.key += 1000 * argument_number("bad_key", 0);
	while ((result = call->post(&request)) == -FI_EAGAIN && now_ns() < deadline)
		nudge();
	printf("%zd", result);
}
