/*
 * A consumer of another release: the build includes a header with a shorter or a longer struct
 * first. Its hook fails every fi_tsend. With FUTURE_HOOKS in the environment, it sets newer hooks.
 */
#include <lfi/lfi.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static ssize_t refuse(struct fid_ep *ep, const void *buf, size_t len, void *desc, fi_addr_t dest,
		      uint64_t tag, void *context, lfi_tagged_send_fn next, void *user)
{
	(void)ep, (void)buf, (void)len, (void)desc, (void)dest, (void)tag, (void)context;
	(void)next, (void)user;
	return -FI_EPERM;
}

/* The struct ends where readable memory does, so reading past it is a crash. */
__attribute__((constructor)) static void start(void)
{
	const size_t page = (size_t)getpagesize();
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct lfi_hooks *hooks = (struct lfi_hooks *)(pages + page) - 1;

	if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE))
		abort();
	hooks->tagged_send = refuse;
#ifdef LONGER
	if (getenv("FUTURE_HOOKS"))
		hooks->future[0] = hooks->future[1] = abort;
#else
	_Static_assert(sizeof(*hooks) < 32 * sizeof(void *), "the header was not shortened");
#endif
	if (lfi_register(hooks) || munmap(pages, 2 * page))
		abort();
}
