#include "runtime/thread.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/compat.h"
#include "runtime/fork.h"
#include "runtime/lock.h"

static struct counts_chunk *no_counts[MAX_CHANNELS * MAX_OPS];
THREAD_LOCAL struct here here = { .mark = OUTSIDE, .counts = no_counts };
extern THREAD_LOCAL struct here here_afterwards __attribute__((alias("here")));

/* States are never freed: the next thread counts on in the same chunks. */
static struct thread *threads;
static pthread_key_t ending;
static bool has_ending;
static struct thread_area *areas;

void thread_area_add(struct thread_area *area)
{
	area->offset = areas ? (areas->offset + areas->size + 15) / 16 * 16 : 0;
	area->next = areas;
	RELEASE(&areas, area);
}

static void flush(struct thread *thread)
{
	for (const struct thread_area *area = ACQUIRE(&areas); area; area = area->next) {
		if (area->flush)
			area->flush(thread_area_of(thread, area));
	}
}

static void release(void *state)
{
	struct thread *thread = state;

	flush(thread);
	here.thread = NULL;
	here.counts = no_counts;
	RELEASE(&thread->in_use, false);
}

/* Not malloc(): the caller may be an allocator that is mapping memory. */
static struct thread *create(void)
{
	struct thread *thread = mmap(NULL, sizeof(*thread), PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (thread == MAP_FAILED)
		return NULL;
	thread->next = threads;
	RELEASE(&threads, thread);
	return thread;
}

struct thread *thread_adopt(void)
{
	KEEP_ERRNO();
	RESULTS_LOCKED();
	struct thread *thread = threads;

	while (thread && ACQUIRE(&thread->in_use))
		thread = thread->next;
	if (!thread)
		thread = create();
	if (!thread)
		return NULL;
	RELAXED_STORE(&thread->in_use, true);
	thread->tid = gettid();
	if (has_ending)
		pthread_setspecific(ending, thread);
	here.thread = thread;
	here.counts = thread->counts;
	return thread;
}

void threads_flush(void)
{
	for (struct thread *thread = ACQUIRE(&threads); thread; thread = thread->next)
		flush(thread);
}

/* The parent's states point into the parent's file. */
static void leave_parent(void)
{
	threads = NULL;
	here.thread = NULL;
	here.counts = no_counts;
	if (has_ending)
		pthread_setspecific(ending, NULL);
}

void threads_init(void)
{
	static struct fork_handler handler = { .in_child = leave_parent };

	has_ending = !pthread_key_create(&ending, release);
	fork_watch(&handler);
}
