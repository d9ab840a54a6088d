/*
 * Telemetry of your own: when an endpoint closes, prints what it sent with fi_tsend, fi_tinject,
 * and their variants with data, which Open MPI uses.
 *
 *   cc -shared -fPIC -o endpoint_traffic.so endpoint_traffic.c $(pkg-config --cflags --libs lfi) \
 *      -Wl,-rpath,$(pkg-config --variable=libdir lfi)
 *   LD_PRELOAD=./endpoint_traffic.so ./program
 */
#include <lfi/lfi.h>
#include <stdatomic.h>
#include <stdio.h>

#define ENDPOINT_LIMIT 64

/* Hooks run on all of the program's threads at once. */
static struct traffic {
	struct fid_ep *_Atomic ep;
	atomic_size_t messages, bytes;
} table[ENDPOINT_LIMIT];

static void on_create(struct fid_ep *ep, struct fid_domain *domain, void *user)
{
	(void)domain, (void)user;
	for (size_t i = 0; i < ENDPOINT_LIMIT; i++) {
		struct fid_ep *unused = NULL;

		if (atomic_compare_exchange_strong(&table[i].ep, &unused, ep))
			return;
	}
	fprintf(stderr, "endpoint %p: not watched, too many are open\n", (void *)ep);
}

static struct traffic *find(const struct fid_ep *ep)
{
	for (size_t i = 0; i < ENDPOINT_LIMIT; i++) {
		if (table[i].ep == ep)
			return &table[i];
	}
	return NULL;
}

/* A call that fails or must be retried has sent nothing. */
static ssize_t add(const struct fid_ep *ep, size_t len, ssize_t result)
{
	struct traffic *traffic = result ? NULL : find(ep);

	if (traffic) {
		traffic->messages++;
		traffic->bytes += len;
	}
	return result;
}

static ssize_t on_send(struct fid_ep *ep, const void *buf, size_t len, void *desc, fi_addr_t dest,
		       uint64_t tag, void *context, lfi_tagged_send_fn next, void *user)
{
	(void)user;
	return add(ep, len, next(ep, buf, len, desc, dest, tag, context));
}

static ssize_t on_inject(struct fid_ep *ep, const void *buf, size_t len, fi_addr_t dest,
			 uint64_t tag, lfi_tagged_inject_fn next, void *user)
{
	(void)user;
	return add(ep, len, next(ep, buf, len, dest, tag));
}

static ssize_t on_senddata(struct fid_ep *ep, const void *buf, size_t len, void *desc,
			   uint64_t data, fi_addr_t dest, uint64_t tag, void *context,
			   lfi_tagged_senddata_fn next, void *user)
{
	(void)user;
	return add(ep, len, next(ep, buf, len, desc, data, dest, tag, context));
}

static ssize_t on_injectdata(struct fid_ep *ep, const void *buf, size_t len, uint64_t data,
			     fi_addr_t dest, uint64_t tag, lfi_tagged_injectdata_fn next,
			     void *user)
{
	(void)user;
	return add(ep, len, next(ep, buf, len, data, dest, tag));
}

static void on_close(struct fid_ep *ep, void *user)
{
	struct traffic *traffic = find(ep);

	(void)user;
	if (!traffic)
		return;
	fprintf(stderr, "endpoint %p: %zu messages, %zu bytes\n", (void *)ep,
		atomic_exchange(&traffic->messages, 0), atomic_exchange(&traffic->bytes, 0));
	traffic->ep = NULL;
}

__attribute__((constructor)) static void start(void)
{
	const struct lfi_hooks hooks = {
		.on_ep_create = on_create,
		.on_ep_close = on_close,
		.tagged_send = on_send,
		.tagged_inject = on_inject,
		.tagged_senddata = on_senddata,
		.tagged_injectdata = on_injectdata,
	};

	if (lfi_register(&hooks))
		fprintf(stderr, "endpoint_traffic: cannot register\n");
}
