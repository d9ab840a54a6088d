#include "actions/validate/findings.h"

#include <stdarg.h>
#include <stdio.h>

#include "actions/stacks.h"
#include "base/clock.h"
#include "base/say.h"
#include "results/writer.h"
#include "runtime/facts.h"
#include "runtime/lock.h"
#include "runtime/spare_stack.h"

#define TABLE_BITS 11
#define MAX_FINDINGS BIT(TABLE_BITS - 1)
/* Without optimisation, the innermost frame is libfabric's inline function for every site. */
#define SITE_FRAMES 2

const struct other_call no_other_call;
THREAD_LOCAL uint32_t findings_of_thread;
THREAD_LOCAL bool findings_are_known;

static struct known_finding {
	uint64_t digest;
	struct finding_chunk *chunk;
} known[BIT(TABLE_BITS)];
static uint32_t known_count, generation;

struct finding_request {
	const struct violation *finding;
	const char *format;
	va_list arguments;
	uint64_t digest;
	struct finding_chunk fixed;
	struct finding_chunk *chunk;
	bool is_new;
};

static struct known_finding *place_of(uint64_t digest)
{
	size_t index = digest >> (64 - TABLE_BITS);

	while (known[index].chunk && known[index].digest != digest)
		index = (index + 1) % ARRAY_SIZE(known);
	return &known[index];
}

static void say_finding(const struct finding_chunk *chunk)
{
	const char *check = (const char *)(chunk + 1), *sentence = check + strlen(check) + 1;

	say("%s: %s (see %s)", check, sentence, sentence + strlen(sentence) + 1);
}

static void add(struct finding_request *request, struct known_finding *place)
{
	char sentence[512];
	const char *const strings[] = { check_name(request->finding->check), sentence,
					request->finding->page };

	/* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller has started it */
	vsnprintf(sentence, sizeof(sentence), request->format, request->arguments);
	request->fixed.first_ns = clock_wall();
	place->digest = request->digest;
	place->chunk = writer_append_strings(CHUNK_FINDING, &request->fixed, sizeof(request->fixed),
					     strings, ARRAY_SIZE(strings));
	known_count += place->chunk != NULL;
}

/* It runs on the spare stack, and so under the lock. */
static void count(void *data)
{
	struct finding_request *request = data;
	struct known_finding *place;
	static bool said_full;

	if (generation != this_process.generation) {
		memset(known, 0, sizeof(known));
		known_count = 0;
		generation = this_process.generation;
	}
	place = place_of(request->digest);
	if (!place->chunk && known_count < MAX_FINDINGS)
		add(request, place);
	request->chunk = place->chunk;
	if (request->chunk && !request->finding->is_tentative &&
	    !(findings_are_known && request->chunk->count) && !request->chunk->count++) {
		request->is_new = true;
		say_finding(request->chunk);
	}
	if (!request->chunk && !said_full) {
		say("there is no room for more findings; the rest are not shown");
		said_full = true;
	}
}

static uint64_t digest_of(const struct violation *finding, const struct stack_chunk *stack)
{
	uint64_t digest =
		random_mix(random_mix(finding->check + 1) + (uintptr_t)finding->other.caller);

	for (size_t i = 0; stack && i < stack->frame_count && i < SITE_FRAMES; i++)
		digest = random_mix(digest + ((const uint64_t *)(stack + 1))[i]);
	return digest;
}

struct finding_chunk *finding_note(const struct violation *finding, const char *format, ...)
{
	KEEP_ERRNO();
	const struct other_call *at = &finding->at, *other = &finding->other;
	const struct stack_chunk *stack =
		at->caller ? stacks_at(at->op, at->caller) : stacks_here(at->op);
	const struct stack_chunk *other_stack =
		other->caller ? stacks_at(other->op, other->caller) : NULL;
	struct finding_request request = {
		.finding = finding,
		.format = format,
		.digest = digest_of(finding, stack),
		.fixed = { .stack = MEMBER(stack, index),
			   .other_stack = MEMBER(other_stack, index) },
	};

	findings_of_thread++;
	va_start(request.arguments, format);
	on_spare_stack(count, &request);
	va_end(request.arguments);
	if (request.is_new && !finding->may_be_in_allocator) {
		stacks_say("at", at->caller);
		if (other->caller)
			stacks_say("the other call is at", other->caller);
	}
	return request.chunk;
}

static void say_tentative(void *unused)
{
	(void)unused;
	for (size_t i = 0; generation == this_process.generation && i < ARRAY_SIZE(known); i++) {
		if (known[i].chunk && RELAXED_LOAD(&known[i].chunk->if_ended))
			say_finding(known[i].chunk);
	}
}

void findings_say_at_exit(void)
{
	on_spare_stack(say_tentative, NULL);
}
