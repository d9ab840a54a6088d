#include "results/reader/waiting.h"

#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/heap.h"
#include "results/reader/array.h"

static uint64_t last_moment(const struct process *process, uint64_t now)
{
	if (process->state == PROCESS_RUNNING)
		return now;
	if (process->state == PROCESS_EXITED && process->exited_ns)
		return process->exited_ns;
	return MAX(process->alive_ns, process->pending[process->pending_count - 1].posted_ns);
}

void job_set_ages(struct job *job)
{
	const uint64_t now = clock_wall();

	for (size_t i = 0; i < job->process_count; i++) {
		struct process *process = &job->processes[i];

		for (size_t j = 0; j < process->pending_count; j++) {
			process->pending[j].age_at_least = process->state == PROCESS_DIED;
			process->pending[j].age_ns = less_or_zero(last_moment(process, now),
								  process->pending[j].posted_ns);
		}
	}
}

static int compare_kinds(const struct waiting *left, const struct waiting *right)
{
	const struct process_pending *a = left->oldest, *b = right->oldest;
	/* Equal strings of a job are one pointer. */
	const uint64_t pairs[][2] = {
		{ (uintptr_t)left->process, (uintptr_t)right->process },
		{ (uintptr_t)a->op, (uintptr_t)b->op },
		{ (uintptr_t)a->peer.address, (uintptr_t)b->peer.address },
		{ a->peer.fi_addr, b->peer.fi_addr },
		{ a->flags, b->flags },
		{ a->tag, b->tag },
		{ a->ignore, b->ignore },
		{ a->bytes, b->bytes },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (pairs[i][0] != pairs[i][1])
			return COMPARE(pairs[i][0], pairs[i][1]);
	return compare_channels(&a->channel, &b->channel);
}

static int by_age(const void *left, const void *right)
{
	const struct waiting *a = left, *b = right;

	if (a->oldest->age_ns != b->oldest->age_ns)
		return COMPARE(b->oldest->age_ns, a->oldest->age_ns);
	return a->process != b->process ? COMPARE(a->process, b->process)
					: COMPARE(a->oldest, b->oldest);
}

static int by_kind(const void *a, const void *b)
{
	const int order = compare_kinds(a, b);

	return order ? order : by_age(a, b);
}

static bool takes_anything(const struct waiting *waiting)
{
	const struct process_pending *pending = waiting->oldest;

	return (pending->flags & PENDING_RECEIVE) && !(pending->flags & PENDING_HAS_TAG) &&
	       pending->peer.fi_addr == NO_FI_ADDR;
}

static int by_interest(const void *a, const void *b)
{
	const int order = COMPARE(takes_anything(a), takes_anything(b));

	return order ? order : by_age(a, b);
}

static void fold_like(struct waiting_list *list)
{
	size_t kept = 0;

	array_sort(list->items, list->count, sizeof(*list->items), by_kind);
	for (size_t i = 0; i < list->count; i++)
		if (kept && compare_kinds(&list->items[kept - 1], &list->items[i]) == 0)
			list->items[kept - 1].count++;
		else
			list->items[kept++] = list->items[i];
	list->count = kept;
}

bool job_list_waiting(const struct job *job, bool all, struct waiting_list *list)
{
	*list = (struct waiting_list){ 0 };
	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		list->unsignalled += process->unsignalled;
		for (size_t j = 0; j < process->pending_count; j++) {
			struct waiting *added;

			if (!all && pending_is_idle(&process->pending[j])) {
				list->idle_count++;
				continue;
			}
			added = ARRAY_APPEND(list->items, list->count);
			if (!added) {
				heap_free(list->items);
				*list = (struct waiting_list){ 0 };
				return false;
			}
			*added = (struct waiting){ process, &process->pending[j], 1 };
		}
	}
	if (!all)
		fold_like(list);
	array_sort(list->items, list->count, sizeof(*list->items), all ? by_age : by_interest);
	return true;
}

static bool is_alike(const struct process_pending *a, const struct process_pending *b)
{
	return a->op == b->op && a->flags == b->flags && a->tag == b->tag &&
	       a->ignore == b->ignore && a->bytes == b->bytes;
}

static int compare_pointers(const void *a, const void *b)
{
	return COMPARE(*(const struct process *const *)a, *(const struct process *const *)b);
}

void waiting_take_alike(struct waiting_group *group, struct waiting *items, size_t count)
{
	size_t found = 0;

	for (struct waiting *item = items; item < items + count; item++) {
		if (!item->count || !is_alike(group->oldest, item->oldest))
			continue;
		group->has_many_peers |=
			item->oldest->peer.fi_addr != group->oldest->peer.fi_addr ||
			item->oldest->peer.address != group->oldest->peer.address;
		group->processes[found++] = item->process;
		group->count += item->count;
		item->count = 0;
	}
	array_sort((void *)group->processes, found, sizeof(void *), compare_pointers);
	for (size_t i = 0; i < found; i++)
		if (!i || group->processes[i] != group->processes[group->process_count - 1])
			group->processes[group->process_count++] = group->processes[i];
}
