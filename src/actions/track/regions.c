#include "actions/track/regions.h"

#include <inttypes.h>
#include <unistd.h>

#include "actions/track/intervals.h"
#include "base/compat.h"
#include "results/writer.h"
#include "runtime/fork.h"
#include "runtime/lock.h"

#define MAX_WARNINGS 100
#define PATH_BYTES 512

struct part {
	struct interval interval; /* first, so that one converts to the other */
	uint64_t serial;
	uint64_t key;
	const char *provider;
	bool is_listed;
};

struct region_parts {
	size_t count;
	struct part parts[];
};

bool regions_warn;
void (*regions_on_release)(struct address_range region, enum op op, const void *caller);

static struct interval *listed;
static uint64_t serial;
static uint32_t warning_count;

static bool list_parts(struct object *region, struct region_parts *parts)
{
	RESULTS_LOCKED();

	if (region->parts)
		return false;
	region->parts = parts;
	for (struct part *part = parts->parts; part < parts->parts + parts->count; part++) {
		part->serial = RELAXED_ADD(&serial, 1);
		part->is_listed = part->interval.start < part->interval.end;
		if (part->is_listed)
			listed = intervals_insert(listed, &part->interval);
	}
	return true;
}

static void add(struct object *region, const struct iovec *iov, size_t count)
{
	KEEP_ERRNO();
	struct region_parts *parts;

	if (!region || !iov || !count)
		return;
	parts = calloc(1, sizeof(*parts) + count * sizeof(parts->parts[0]));
	if (!parts) {
		complain_of_memory();
		return;
	}
	parts->count = count;
	for (size_t i = 0; i < count; i++) {
		parts->parts[i].interval.start = (uintptr_t)iov[i].iov_base;
		parts->parts[i].interval.end = (uintptr_t)iov[i].iov_base + iov[i].iov_len;
		parts->parts[i].key = ((const struct fid_mr *)region->fid)->key;
		parts->parts[i].provider = region->channel->provider;
	}
	if (!list_parts(region, parts))
		free(parts);
}

void regions_add(const struct call *call)
{
	struct fid_mr *const *opened = (struct fid_mr *const *)call_field(call, FIELD_opened);
	const union arguments *given = call->arguments;
	struct object *region = opened ? object_find(*opened) : NULL;

	if (call->op == OP_mr_reg)
		add(region, &(const struct iovec){ (void *)given->mr_reg.buf, given->mr_reg.len },
		    1);
	else if (call->op == OP_mr_regv)
		add(region, given->mr_regv.iov, given->mr_regv.count);
	else if (region_start(given->mr_regattr.attr, given->mr_regattr.flags))
		add(region, given->mr_regattr.attr->mr_iov, given->mr_regattr.attr->iov_count);
}

static void unlist(struct part *part)
{
	if (part->is_listed)
		listed = intervals_remove(listed, &part->interval);
	part->is_listed = false;
}

static struct region_parts *unlist_all(struct object *region)
{
	RESULTS_LOCKED();
	struct region_parts *parts = region->parts;

	for (size_t i = 0; parts && i < parts->count; i++)
		unlist(&parts->parts[i]);
	region->parts = NULL;
	return parts;
}

void regions_remove(struct object *object)
{
	if (object->kind == KIND_REGION)
		free(unlist_all(object));
}

uint64_t regions_so_far(void)
{
	return RELAXED_LOAD(&serial);
}

static bool is_earlier(const struct interval *node, const void *so_far)
{
	return ((const struct part *)node)->serial < *(const uint64_t *)so_far;
}

/* A copy, since the region may be closed as soon as the lock is dropped. */
static bool take_victim(struct part *victim, struct address_range range, uint64_t so_far)
{
	RESULTS_LOCKED();
	struct part *part = (struct part *)intervals_find(
		listed, range.start, range.start + range.size, is_earlier, &so_far);

	if (!part)
		return false;
	*victim = *part;
	unlist(part);
	return true;
}

/* No dladdr(): it waits for any dlopen(), which may be waiting for the allocator that calls. */
static void warn(const struct part *victim, struct address_range range, enum op op,
		 const void *caller)
{
	const uint32_t number = RELAXED_ADD(&warning_count, 1);
	char program[PATH_BYTES] = "";
	struct module module;

	if (number == MAX_WARNINGS)
		writer_warn("more memory was unmapped while still registered; "
			    "only the first %d regions are listed",
			    MAX_WARNINGS);
	if (number >= MAX_WARNINGS)
		return;
	module = module_at(caller);
	if (!module.range.size)
		module.path = "?";
	else if (!*module.path && readlink("/proc/self/exe", program, sizeof(program) - 1) > 0)
		module.path = program;
	writer_warn(WARNING_UNMAPPED ": region 0x%" PRIxPTR "-0x%" PRIxPTR " with key 0x%" PRIx64
				     " on %s, by %s() of 0x%" PRIxPTR "-0x%" PRIxPTR
				     " in thread %d from %s+0x%" PRIxPTR,
		    victim->interval.start, victim->interval.end, victim->key, victim->provider,
		    op_infos[op].name, range.start, range.start + range.size, gettid(),
		    *module.path ? module.path : program_invocation_name,
		    (uintptr_t)caller - 1 - module.bias);
}

void regions_note_release(struct address_range range, uint64_t so_far, enum op op,
			  const void *caller)
{
	KEEP_ERRNO();
	struct part victim;

	while (so_far && range.size && take_victim(&victim, range, so_far)) {
		const struct interval *held = &victim.interval;

		if (regions_warn)
			warn(&victim, range, op, caller);
		if (regions_on_release)
			regions_on_release(
				(struct address_range){ held->start, held->end - held->start }, op,
				caller);
	}
}

static void leave_parent(void)
{
	listed = NULL;
	warning_count = 0;
}

void regions_watch_forks(void)
{
	static struct fork_handler handler = { .in_child = leave_parent };

	fork_watch(&handler);
}
