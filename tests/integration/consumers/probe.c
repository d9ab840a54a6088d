/*
 * A consumer that appends what its hooks see to the file `events`, as lines of JSON. Each build has
 * its own NUMBER, and does what the words in the variable PROBE_<NUMBER> say:
 *
 *   watch      notes each fi_tsend that was not told to retry; the default
 *   retag      appends NUMBER to the tag, as a hexadecimal digit
 *   refuse     fails the sends of tag 2 without calling next
 *   overrule   calls next, and then fails
 *   twice      calls next twice
 *   resend     calls fi_tsend in place of next
 *   meet       returns once two threads are in the hook
 *   arrivals   notes the tag of each receive that fi_cq_read completes
 *   lifecycle  notes every lifecycle hook
 *   meddle     with lifecycle: opens and closes an alias of a new endpoint, and binds queues again
 *   hints      asks fi_getinfo for FI_THREAD_SAFE
 *   format     opens completion queues in the tagged format
 *   manual     leaves it to the program to call probe_register()
 */
#include <fcntl.h>
#include <inttypes.h>
#include <lfi/lfi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define QUOTE(text) #text
#define VARIABLE(number) "PROBE_" QUOTE(number)

/* Protected, or the constructor of one probe would register another. */
__attribute__((visibility("protected"))) int probe_register(void);

static int number = NUMBER;
static pthread_barrier_t meeting;

static bool does(const char *word)
{
	const char *words = getenv(VARIABLE(NUMBER));

	return strstr(words ? words : "watch", word);
}

static void note(const void *user, const char *hook, const void *object, const void *other,
		 uint64_t value)
{
	const int file = open("events", O_WRONLY | O_CREAT | O_APPEND, 0600);

	if (file < 0 || user != &number)
		abort();
	dprintf(file,
		"{\"who\": %d, \"hook\": \"%s\", \"object\": %" PRIuPTR ", \"other\": %" PRIuPTR
		", \"value\": %" PRIu64 ", \"thread\": %d}\n",
		number, hook, (uintptr_t)object, (uintptr_t)other, value, gettid());
	close(file);
}

static ssize_t on_send(struct fid_ep *ep, const void *buf, size_t len, void *desc, fi_addr_t dest,
		       uint64_t tag, void *context, lfi_tagged_send_fn next, void *user)
{
	const lfi_tagged_send_fn send = does("resend") ? fi_tsend : next;
	const uint64_t passed = does("retag") ? tag << 4 | NUMBER : tag;
	ssize_t result = -FI_EPERM;

	if (does("meet"))
		pthread_barrier_wait(&meeting);
	else if (!does("refuse") || tag != 2)
		result = send(ep, buf, len, desc, dest, passed, context);
	if (result == -FI_EAGAIN)
		return result;
	if (does("twice"))
		result = send(ep, buf, len, desc, dest, passed + 1, context);
	note(user, "send", ep, NULL, tag);
	return does("overrule") ? -FI_EPERM : result;
}

static ssize_t on_read(struct fid_cq *cq, void *buf, size_t count, lfi_cq_read_fn next, void *user)
{
	const ssize_t result = next(cq, buf, count);
	const struct fi_cq_tagged_entry *entry = buf;

	if (result > 0 && entry->flags & FI_RECV)
		note(user, "arrival", cq, NULL, entry->tag);
	return result;
}

static int on_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
		      const struct fi_info *hints, struct fi_info **info, lfi_getinfo_fn next,
		      void *user)
{
	struct fi_domain_attr domain = *hints->domain_attr;
	struct fi_info changed = *hints;

	note(user, "getinfo", NULL, NULL, domain.threading);
	domain.threading = FI_THREAD_SAFE;
	changed.domain_attr = &domain;
	return next(version, node, service, flags, &changed, info);
}

static int on_cq_open(struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **cq,
		      void *context, lfi_cq_open_fn next, void *user)
{
	struct fi_cq_attr changed = *attr;

	note(user, "cq_open", domain, NULL, attr->format);
	changed.format = FI_CQ_FORMAT_TAGGED;
	return next(domain, &changed, cq, context);
}

static void on_domain_info(struct fid_domain *domain, const struct fi_info *info, void *user)
{
	note(user, "domain_info", domain, NULL, info->domain_attr->threading);
}

static void on_ep_create(struct fid_ep *ep, struct fid_domain *domain, void *user)
{
	struct fid_ep *alias = NULL;

	note(user, "ep_create", ep, domain, 0);
	if (does("meddle") && (fi_ep_alias(ep, &alias, FI_TRANSMIT) || fi_close(&alias->fid)))
		abort();
}

static void on_ep_info(struct fid_ep *ep, const struct fi_info *info, void *user)
{
	note(user, "ep_info", ep, NULL, info->ep_attr->type);
}

static void on_ep_bind(struct fid_ep *ep, struct fid *bound, uint64_t flags, void *user)
{
	note(user, "ep_bind", ep, bound, flags);
	if (does("meddle") && bound->fclass == FI_CLASS_CQ && fi_ep_bind(ep, bound, flags))
		abort();
}

/* The close hooks call into the object, to show that it is still there. */
static void on_ep_close(struct fid_ep *ep, void *user)
{
	uint64_t flags = FI_TRANSMIT;

	fi_control(&ep->fid, FI_GETOPSFLAG, &flags);
	note(user, "ep_close", ep, NULL, ep->fid.fclass);
}

static void on_cq_create(struct fid_cq *cq, struct fid_domain *domain, void *user)
{
	note(user, "cq_create", cq, domain, 0);
}

static void on_cq_close(struct fid_cq *cq, void *user)
{
	struct fi_cq_tagged_entry entry;

	note(user, "cq_close", cq, NULL, fi_cq_read(cq, &entry, 1) == -FI_EAGAIN);
}

int probe_register(void)
{
	static const struct lfi_hooks lifecycle = {
		.on_domain_info = on_domain_info,
		.on_ep_create = on_ep_create,
		.on_ep_info = on_ep_info,
		.on_ep_bind = on_ep_bind,
		.on_ep_close = on_ep_close,
		.on_cq_create = on_cq_create,
		.on_cq_close = on_cq_close,
	};
	struct lfi_hooks hooks = does("lifecycle") ? lifecycle : (struct lfi_hooks){ 0 };
	int result;

	hooks.user = &number;
	hooks.tagged_send = on_send;
	hooks.cq_read = does("arrivals") ? on_read : NULL;
	hooks.getinfo = does("hints") ? on_getinfo : NULL;
	hooks.cq_open = does("format") ? on_cq_open : NULL;
	result = lfi_register(&hooks);
	/* lfi must have made a copy. */
	explicit_bzero(&hooks, sizeof(hooks));
	return result;
}

__attribute__((constructor)) static void start(void)
{
	pthread_barrier_init(&meeting, NULL, 2);
	note(&number, "loaded", NULL, NULL, 0);
	if (!does("manual") && probe_register())
		abort();
}
