#include "actions/thread.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/compat.h"
#include "results/writer.h"
#include "runtime/lock.h"

#define THREAD_BYTES \
	(sizeof(struct thread) + sizeof(struct counts_chunk *) * MAX_CHANNELS * OP_COUNT)

static struct counts_chunk *no_counts[MAX_CHANNELS * OP_COUNT];
THREAD_LOCAL struct here here = { .mark = OUTSIDE, .counts = no_counts };
extern THREAD_LOCAL struct here here_afterwards __attribute__((alias("here")));

/* States are never freed: the next thread counts on in the same chunks. */
static struct thread *threads;
static pthread_key_t ending;
static bool has_ending;

static void release(void *state)
{
	struct thread *thread = state;

	log_flush(&thread->runs);
	here.thread = NULL;
	here.counts = no_counts;
	RELEASE(&thread->in_use, false);
}

void threads_init(void)
{
	has_ending = !pthread_key_create(&ending, release);
}

/* Not malloc(): the caller may be an allocator that is mapping memory. */
static struct thread *create(void)
{
	struct thread *thread = mmap(NULL, THREAD_BYTES, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (thread == MAP_FAILED) {
		complain_of_memory();
		return NULL;
	}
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
	thread->in_use = true;
	thread->record_runs.count = 0;
	thread->tid = gettid();
	if (has_ending)
		pthread_setspecific(ending, thread);
	here.thread = thread;
	here.counts = thread->counts;
	return thread;
}

void threads_flush_logs(void)
{
	for (struct thread *thread = ACQUIRE(&threads); thread; thread = thread->next)
		log_flush(&thread->runs);
}

/* The parent's states point into the parent's file. */
void threads_leave_parent(void)
{
	threads = NULL;
	here.thread = NULL;
	here.counts = no_counts;
	if (has_ending)
		pthread_setspecific(ending, NULL);
}
