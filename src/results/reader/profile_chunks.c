/* A thread's chunk changes while it is read, so it may name what the file does not hold yet. */
#include "results/reader/profile_chunks.h"

#include <string.h>
#include <sys/param.h>

#include "base/heap.h"
#include "results/reader/array.h"
#include "results/reader/set.h"
#include "results/reader/stack.h"
#include "results/reader/traffic.h"

struct draft_stack {
	struct stack_chunk chunk;
	struct job_stack *key; /* lacks the op */
};

const char *add_thread(struct process_draft *draft, const struct chunk_view *view)
{
	struct process_profile *profile = &draft->process.profile;
	struct process_thread *thread = ARRAY_APPEND(profile->threads, profile->thread_count);

	if (!thread)
		return CAUSE_NO_MEMORY;
	thread->state = view->thread;
	thread->buckets = heap_allocate(TIMELINE_BUCKETS, sizeof(*thread->buckets));
	if (!thread->buckets)
		return CAUSE_NO_MEMORY;
	memcpy(thread->buckets, view->tail,
	       MIN(view->tail_size, TIMELINE_BUCKETS * sizeof(*thread->buckets)));
	return NULL;
}

static int compare_modules(const void *left, const void *right)
{
	const struct job_module *a = left, *b = right;

	return COMPARE((uintptr_t)a->path, (uintptr_t)b->path)
		       ?: memcmp(a->build_id, b->build_id, sizeof(a->build_id));
}

const char *add_module(struct process_draft *draft, const struct chunk_view *view)
{
	struct draft_profile *profile = &draft->profile;
	struct job_module key = { .path = job_string(draft->job, view->strings[0]),
				  .build_id_size = view->module.build_id_size };
	const struct job_module **module;

	if (view->module.index != profile->module_count + 1)
		return CAUSE_ORDER;
	if (key.build_id_size > MAX_BUILD_ID)
		return "it is damaged: a build id is longer than its chunk";
	module = ARRAY_APPEND(profile->modules, profile->module_count);
	if (!module || !key.path)
		return CAUSE_NO_MEMORY;
	memcpy(key.build_id, view->module.build_id, key.build_id_size);
	*module = set_find(draft->job->module_set, &key, compare_modules);
	if (!*module) {
		key.kind = module_kind_of(key.path);
		*module = set_add(&draft->job->module_set, &key, sizeof(key), compare_modules);
	}
	return *module ? NULL : CAUSE_NO_MEMORY;
}

static size_t stack_size(size_t frame_count)
{
	return sizeof(struct job_stack) + frame_count * sizeof(struct stack_frame);
}

const char *add_stack(struct process_draft *draft, const struct chunk_view *view)
{
	struct draft_profile *profile = &draft->profile;
	struct draft_stack *stack;

	if (view->stack.index != profile->stack_count + 1)
		return CAUSE_ORDER;
	if (view->stack.frame_count > view->tail_size / sizeof(uint64_t))
		return "it is damaged: a stack is longer than its chunk";
	stack = ARRAY_APPEND(profile->stacks, profile->stack_count);
	if (!stack)
		return CAUSE_NO_MEMORY;
	*stack = (struct draft_stack){ view->stack,
				       heap_allocate(1, stack_size(view->stack.frame_count)) };
	if (!stack->key)
		return CAUSE_NO_MEMORY;
	for (size_t i = 0; i < view->stack.frame_count; i++) {
		const uint64_t frame = tail_word(view, i), module = frame >> FRAME_ADDRESS_BITS;

		if (module > profile->module_count)
			return "it is damaged: a stack names a module that does not precede it";
		/* Code that was made at run time has no name, and another address in each rank. */
		if (module)
			stack->key->frames[stack->key->frame_count++] =
				(struct stack_frame){ profile->modules[module - 1],
						      frame & (BIT(FRAME_ADDRESS_BITS) - 1) };
	}
	return NULL;
}

const char *add_awaited(struct process_draft *draft, const struct chunk_view *view)
{
	struct awaited_chunk *awaited;

	if (view->awaited.channel >= draft->channel_count)
		return CAUSE_CHANNEL;
	if (!view->awaited.stack || view->awaited.stack > draft->profile.stack_count)
		return CAUSE_STACK;
	awaited = ARRAY_APPEND(draft->profile.awaited, draft->profile.awaited_count);
	if (!awaited)
		return CAUSE_NO_MEMORY;
	*awaited = view->awaited;
	return NULL;
}

static int compare_stacks(const void *left, const void *right)
{
	const struct job_stack *a = left, *b = right;

	return COMPARE((uintptr_t)a->op, (uintptr_t)b->op) ?: COMPARE(a->frame_count, b->frame_count)
		       ?: memcmp(a->frames, b->frames, a->frame_count * sizeof(*a->frames));
}

static bool commit_stack(struct process_draft *draft, const struct draft_stack *stack)
{
	struct process_profile *profile = &draft->process.profile;
	struct process_site *added = ARRAY_APPEND(profile->sites, profile->site_count);
	struct job_stack *key = stack->key;
	struct job *job = draft->job;

	key->op = key->frame_count ? traffic_op_name(&draft->traffic, stack->chunk.op) : NULL;
	key->op = key->op ?: job_string(job, UNKNOWN_OP);
	if (!added || !key->op)
		return false;
	*added = (struct process_site){ .stack = set_find(job->stack_set, key, compare_stacks),
					.waiting_ns = stack->chunk.waiting_ns,
					.calls = stack->chunk.calls,
					.bytes = stack->chunk.bytes };
	if (!added->stack)
		added->stack =
			set_add(&job->stack_set, key, stack_size(key->frame_count), compare_stacks);
	profile->has_site_counts |= stack->chunk.calls != 0;
	return added->stack;
}

static bool commit_awaited(struct process_draft *draft, const struct awaited_chunk *chunk)
{
	struct process_site *site = &draft->process.profile.sites[chunk->stack - 1];
	struct awaited_peer *added = ARRAY_APPEND(site->awaited, site->awaited_count);

	if (added)
		*added = (struct awaited_peer){ draft->channels[chunk->channel],
						traffic_remote(&draft->traffic, chunk->peer_map,
							       chunk->peer),
						chunk->waiting_ns };
	return added;
}

static void commit_thread(const struct process_draft *draft, struct process_thread *thread)
{
	struct thread_chunk *state = &thread->state;
	struct retried_post *retried = &state->retried;

	if (state->stack > draft->profile.stack_count)
		state->stack = 0;
	if (state->waiting_ns || state->waiting_since_ns || (state->flags & THREAD_IS_BLOCKED))
		thread->wait_op = traffic_op_name(&draft->traffic, state->wait_op);
	if (retried->first_ns && retried->channel < draft->channel_count)
		thread->retried_op = traffic_op_name(&draft->traffic, retried->op);
	if (!thread->retried_op) {
		retried->first_ns = 0;
		return;
	}
	thread->retried_channel = draft->channels[retried->channel];
	thread->retried_peer = traffic_remote(&draft->traffic, retried->peer_map, retried->peer);
}

bool draft_commit_profile(struct process_draft *draft)
{
	for (size_t i = 0; i < draft->profile.stack_count; i++)
		if (!commit_stack(draft, &draft->profile.stacks[i]))
			return false;
	for (size_t i = 0; i < draft->profile.awaited_count; i++)
		if (!commit_awaited(draft, &draft->profile.awaited[i]))
			return false;
	for (size_t i = 0; i < draft->process.profile.thread_count; i++)
		commit_thread(draft, &draft->process.profile.threads[i]);
	return true;
}

void draft_free_profile(struct draft_profile *profile)
{
	for (size_t i = 0; i < profile->stack_count; i++)
		heap_free(profile->stacks[i].key);
	heap_free(profile->stacks);
	heap_free((void *)profile->modules);
	heap_free(profile->awaited);
}
