/*
 * Finds a program that changes a buffer while fi_tsend or fi_tsenddata still owns it: checksums the
 * buffer at the call, and again at its completion. For programs that read every send's completion
 * with fi_cq_read, as Open MPI does.
 *
 *   cc -shared -fPIC -o send_checksum.so send_checksum.c $(pkg-config --cflags --libs lfi) \
 *      -Wl,-rpath,$(pkg-config --variable=libdir lfi)
 *   chmod go-w send_checksum.so
 *   lfi run -e '* * * tagged,cq hook plugin=./send_checksum.so' -- ./program
 */
#include <lfi/lfi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#define SLOT_COUNT 1021

/* By context. When two sends in flight share a slot, the older one goes unchecked. */
static struct send {
	void *context;
	const unsigned char *buffer;
	size_t length;
	uint32_t checksum;
} sends[SLOT_COUNT];
static atomic_size_t checked;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint32_t checksum(const unsigned char *bytes, size_t length)
{
	uint32_t sum = 0;

	for (size_t i = 0; i < length; i++)
		sum = sum * 31 + bytes[i];
	return sum;
}

/* Comes before the call, because another thread may read the completion before that returns. */
static void remember(void *context, const void *buffer, size_t length)
{
	const struct send send = { context, buffer, length, checksum(buffer, length) };

	if (!context)
		return;
	pthread_mutex_lock(&lock);
	sends[(uintptr_t)context % SLOT_COUNT] = send;
	pthread_mutex_unlock(&lock);
}

static struct send forget(const void *context)
{
	struct send *slot = &sends[(uintptr_t)context % SLOT_COUNT];
	struct send send = { 0 };

	pthread_mutex_lock(&lock);
	if (slot->context == context) {
		send = *slot;
		*slot = (struct send){ 0 };
	}
	pthread_mutex_unlock(&lock);
	return send;
}

static ssize_t forget_if_refused(const void *context, ssize_t result)
{
	if (result)
		forget(context);
	return result;
}

static ssize_t on_send(struct fid_ep *ep, const void *buf, size_t len, void *desc, fi_addr_t dest,
		       uint64_t tag, void *context, lfi_tagged_send_fn next, void *user)
{
	(void)user;
	remember(context, buf, len);
	return forget_if_refused(context, next(ep, buf, len, desc, dest, tag, context));
}

static ssize_t on_senddata(struct fid_ep *ep, const void *buf, size_t len, void *desc,
			   uint64_t data, fi_addr_t dest, uint64_t tag, void *context,
			   lfi_tagged_senddata_fn next, void *user)
{
	(void)user;
	remember(context, buf, len);
	return forget_if_refused(context, next(ep, buf, len, desc, data, dest, tag, context));
}

/* Reads one entry at a time: every format starts with the context, but their sizes differ. */
static ssize_t on_read(struct fid_cq *cq, void *buf, size_t count, lfi_cq_read_fn next, void *user)
{
	const ssize_t result = next(cq, buf, count ? 1 : 0);

	(void)user;
	if (result == 1) {
		const struct send send = forget(((struct fi_cq_entry *)buf)->op_context);

		checked += send.context != NULL;
		if (checksum(send.buffer, send.length) != send.checksum)
			fprintf(stderr, "the %zu bytes at %p changed while being sent\n",
				send.length, (const void *)send.buffer);
	}
	return result;
}

static ssize_t on_error(struct fid_cq *cq, struct fi_cq_err_entry *entry, uint64_t flags,
			lfi_cq_readerr_fn next, void *user)
{
	const ssize_t result = next(cq, entry, flags);

	(void)user;
	if (result > 0)
		forget(entry->op_context);
	return result;
}

__attribute__((destructor)) static void finish(void)
{
	if (checked)
		fprintf(stderr, "send_checksum: checked %zu sends\n", atomic_load(&checked));
}

__attribute__((constructor)) static void start(void)
{
	const struct lfi_hooks hooks = {
		.tagged_send = on_send,
		.tagged_senddata = on_senddata,
		.cq_read = on_read,
		.cq_readerr = on_error,
	};

	if (lfi_register(&hooks))
		fprintf(stderr, "send_checksum: cannot register\n");
}
