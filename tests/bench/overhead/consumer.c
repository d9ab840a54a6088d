/* Hooks on the three calls of a round, which only call `next`. */
#include <lfi/lfi.h>

static ssize_t on_recv(struct fid_ep *ep, void *buf, size_t len, void *desc, fi_addr_t source,
		       uint64_t tag, uint64_t ignore, void *context, lfi_tagged_recv_fn next,
		       void *user)
{
	(void)user;
	return next(ep, buf, len, desc, source, tag, ignore, context);
}

static ssize_t on_inject(struct fid_ep *ep, const void *buf, size_t len, fi_addr_t destination,
			 uint64_t tag, lfi_tagged_inject_fn next, void *user)
{
	(void)user;
	return next(ep, buf, len, destination, tag);
}

static ssize_t on_read(struct fid_cq *cq, void *buf, size_t count, lfi_cq_read_fn next, void *user)
{
	(void)user;
	return next(cq, buf, count);
}

__attribute__((constructor)) static void start(void)
{
	lfi_register(&(struct lfi_hooks){
		.tagged_recv = on_recv, .tagged_inject = on_inject, .cq_read = on_read });
}
