#include "actions/stacks.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "actions/shapes.h"
#include "base/random.h"
#include "base/say.h"
#include "objects/address.h"
#include "objects/module.h"
#include "results/writer.h"
#include "runtime/facts.h"
#include "runtime/lock.h"
#include "runtime/spare_stack.h"

/* Enough for the deepest collective of an MPI library, and some of its callers. */
#define MAX_FRAMES 64
#define TABLE_BITS 14
/* Of each kind of chunk. */
#define MAX_CHUNKS 4096
#define SAID_FRAMES 6
#define MAX_ANSWERS 1024

/* All that is kept here, by a digest of what it is. It is read without a lock. */
static struct entry {
	uint64_t digest;
	void *chunk;
} entries[BIT(TABLE_BITS)];
static uint32_t stack_count, module_count, awaited_count, answer_count, generation;
static struct address_range own_code;

static struct entry *entry_of(uint64_t digest)
{
	size_t index = digest >> (64 - TABLE_BITS);

	while (ACQUIRE(&entries[index].chunk) && entries[index].digest != digest)
		index = (index + 1) % ARRAY_SIZE(entries);
	return &entries[index];
}

static void *find(uint64_t digest)
{
	const struct entry *entry =
		ACQUIRE(&generation) == this_process.generation ? entry_of(digest) : NULL;
	void *chunk = entry ? ACQUIRE(&entry->chunk) : NULL;

	return chunk && entry->digest == digest ? chunk : NULL;
}

/* The caller holds the lock. */
static void *keep(uint64_t digest, void *chunk, uint32_t *count)
{
	struct entry *entry = entry_of(digest);

	entry->digest = digest;
	RELEASE(&entry->chunk, chunk);
	RELAXED_STORE(count, *count + (chunk != NULL));
	return chunk;
}

static void forget_parent(void)
{
	RESULTS_LOCKED();

	if (generation == this_process.generation)
		return;
	memset(entries, 0, sizeof(entries));
	stack_count = module_count = awaited_count = answer_count = 0;
	RELEASE(&generation, this_process.generation);
}

void stacks_prepare(void)
{
	KEEP_ERRNO();
	struct address_range range;
	void *frame;

	if (ACQUIRE(&own_code.size))
		return;
	backtrace(&frame, 1);
	range = module_at((const void *)stacks_prepare).range;
	RELAXED_STORE(&own_code.start, range.start);
	RELEASE(&own_code.size, range.size);
}

struct module_request {
	const struct module *module;
	uint64_t digest;
	const struct module_chunk *chunk;
};

static void add_module(void *data)
{
	struct module_request *request = data;
	const char *name = request->module->path;
	struct module_chunk fixed = { .index = module_count + 1 };
	char buffer[PATH_MAX] = "";
	const char *path = buffer;

	request->chunk = find(request->digest);
	if (request->chunk || module_count == MAX_CHUNKS)
		return;
	fixed.build_id_size =
		(uint32_t)module_build_id(request->module, fixed.build_id, MAX_BUILD_ID);
	if (!*name && readlink("/proc/self/exe", buffer, sizeof(buffer) - 1) < 0)
		path = program_invocation_name;
	else if (*name == '/' || (*name && !strchr(name, '/')))
		path = name;
	else if (*name)
		snprintf(buffer, sizeof(buffer), "%s/%s", this_process.start_folder, name);
	request->chunk = keep(request->digest,
			      writer_append_strings(CHUNK_MODULE, &fixed, sizeof(fixed), &path, 1),
			      &module_count);
}

static uint64_t frame_at(const void *address)
{
	const struct module module = module_at(address);
	struct module_request request = {
		&module, random_mix(address_digest(module.path, strlen(module.path)) + module.bias),
		NULL
	};

	if (module.range.size && !(request.chunk = find(request.digest)))
		on_spare_stack(add_module, &request);
	if (!request.chunk)
		return 0;
	return (uint64_t)request.chunk->index << FRAME_ADDRESS_BITS |
	       ((uintptr_t)address - module.bias) % BIT(FRAME_ADDRESS_BITS);
}

static void name_ops(void *unused)
{
	(void)unused;
	shapes_publish();
}

static struct stack_chunk *append_stack(uint64_t digest, enum op op, const uint64_t *frames,
					size_t count)
{
	RESULTS_LOCKED();
	const struct stack_chunk fixed = { .index = stack_count + 1,
					   .op = op,
					   .frame_count = count };

	if (!stack_count)
		on_spare_stack(name_ops, NULL);
	return find(digest)
		       ?: keep(digest,
			       writer_append(CHUNK_STACK, &fixed, sizeof(fixed), frames,
					     count * sizeof(*frames)),
			       &stack_count);
}

static __attribute__((noinline)) struct stack_chunk *add_stack(uint64_t digest, enum op op,
							       void *const *addresses, size_t count)
{
	uint64_t frames[MAX_FRAMES];

	forget_parent();
	if (RELAXED_LOAD(&stack_count) >= MAX_CHUNKS)
		return append_stack(random_mix(op + 1), op, NULL, 0);
	for (size_t i = 0; i < count; i++)
		frames[i] = frame_at(addresses[i]);
	return append_stack(digest, op, frames, count);
}

struct stack {
	void *addresses[MAX_FRAMES];
	size_t count;
	uint64_t digest;
};

static ALWAYS_INLINE void unwind(struct stack *stack, uint64_t seed)
{
	size_t depth, first = 0;

	stacks_prepare();
	depth = (size_t)backtrace(stack->addresses, MAX_FRAMES);
	stack->count = 0;
	stack->digest = random_mix(seed);
	/* A sanitizer's wrapper of backtrace() comes before lfi's own frames. */
	while (first < depth && !range_holds(&own_code, stack->addresses[first]))
		first++;
	for (size_t i = first; i < depth; i++) {
		if (range_holds(&own_code, stack->addresses[i]))
			continue;
		stack->digest = random_mix(stack->digest + (uintptr_t)stack->addresses[i]);
		stack->addresses[stack->count++] = stack->addresses[i];
	}
}

struct stack_chunk *stacks_here(enum op op)
{
	KEEP_ERRNO();
	struct stack stack;

	unwind(&stack, op + 1);
	return find(stack.digest) ?: add_stack(stack.digest, op, stack.addresses, stack.count);
}

struct stack_chunk *stacks_at(enum op op, const void *caller)
{
	KEEP_ERRNO();
	const uint64_t digest = random_mix(random_mix(op + 1) + (uintptr_t)caller);

	return find(digest) ?: add_stack(digest, op, (void *const *)&caller, 1);
}

void stacks_say(const char *lead, const void *caller)
{
	KEEP_ERRNO();
	struct stack stack = { .addresses = { (void *)caller }, .count = 1 };

	if (!caller)
		unwind(&stack, 0);
	for (size_t i = 0; i < MIN(stack.count, SAID_FRAMES); i++) {
		const char *call = (const char *)stack.addresses[i] - 1;
		const struct module module = module_at(call);
		Dl_info info = { .dli_sname = NULL };

		dladdr(call, &info);
		say("  %s %s%s%s+0x%" PRIxPTR, i ? "from" : lead, info.dli_sname ?: "",
		    info.dli_sname ? " in " : "",
		    !module.range.size ? "?"
		    : *module.path     ? module.path
				       : program_invocation_name,
		    (uintptr_t)call - module.bias);
	}
}

/* The prompt calls start with I, or have one of these names. */
static enum mpi_call mpi_call_at(const void *address)
{
	static const char prompt[][20] = { "I",	       "Test",	  "Start", "Request_get_status",
					   "Win_test", "Parrived" };
	const char *name;
	Dl_info info;

	if (!dladdr(address, &info) || !info.dli_sname)
		return MPI_CALL_NONE;
	name = info.dli_sname + (*info.dli_sname == 'P');
	if (strncmp(name, "MPI_", strlen("MPI_")) != 0)
		return MPI_CALL_NONE;
	for (size_t i = 0; i < ARRAY_SIZE(prompt); i++) {
		if (!strncmp(name + strlen("MPI_"), prompt[i], strlen(prompt[i])))
			return MPI_CALL_PROMPT;
	}
	return MPI_CALL_BLOCKING;
}

static void keep_answer(uint64_t digest, enum mpi_call *answer)
{
	RESULTS_LOCKED();

	if (!find(digest) && answer_count < MAX_ANSWERS)
		keep(digest, answer, &answer_count);
}

enum mpi_call stacks_mpi_call(void)
{
	static enum mpi_call answers[] = { MPI_CALL_NONE, MPI_CALL_PROMPT, MPI_CALL_BLOCKING };
	KEEP_ERRNO();
	struct stack stack;
	const enum mpi_call *known;
	enum mpi_call call = MPI_CALL_NONE;

	unwind(&stack, OP_COUNT + 1);
	known = find(stack.digest);
	if (known || RELAXED_LOAD(&answer_count) == MAX_ANSWERS)
		return known ? *known : MPI_CALL_NONE;
	for (size_t i = stack.count; i && call == MPI_CALL_NONE; i--)
		call = mpi_call_at((const char *)stack.addresses[i - 1] - 1);
	forget_parent();
	keep_answer(stack.digest, &answers[call]);
	return call;
}

static __attribute__((noinline)) struct awaited_chunk *
add_awaited(uint64_t digest, const struct awaited_chunk *fixed)
{
	RESULTS_LOCKED();

	if (find(digest) || awaited_count == MAX_CHUNKS)
		return find(digest);
	return keep(digest, writer_append(CHUNK_AWAITED, fixed, sizeof(*fixed), NULL, 0),
		    &awaited_count);
}

struct awaited_chunk *stacks_awaited(const struct stack_chunk *stack,
				     const struct pending_slot *post)
{
	const struct awaited_chunk fixed = { .stack = stack->index,
					     .channel = post->channel,
					     .peer_map = post->peer_map,
					     .peer = post->peer };
	const uint64_t digest = random_mix(address_digest(&fixed, sizeof(fixed)));

	return find(digest) ?: add_awaited(digest, &fixed);
}
