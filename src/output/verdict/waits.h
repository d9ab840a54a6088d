/* Who waits for whom. stance.c, needs.c and cycles.c fill it in, in that order. */
#ifndef LFI_OUTPUT_VERDICT_WAITS_H
#define LFI_OUTPUT_VERDICT_WAITS_H

#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "results/reader/job.h"

/* A shorter wait or silence proves nothing. */
#define PATIENCE_NS NS_PER_S
/* Above these bits, an MPI may keep the communicator and its own protocol. */
#define MPI_TAG_MASK UINT64_C(0xfffff)

enum stance {
	STANCE_UNSEEN, /* it has no `profile` rule */
	STANCE_ACTIVE,
	STANCE_POLLING, /* for long in vain, but with gaps in which it may compute */
	STANCE_WAITING,
	STANCE_SILENT,
	STANCE_DIED,
	STANCE_EXITED,
};

/* A waiter has the best outlook of those that it waits for. */
enum outlook {
	OUTLOOK_STUCK,
	OUTLOOK_OPEN, /* something that lfi cannot see may end the wait */
	OUTLOOK_MOVES,
};

/* A post that is outstanding, or that gets -FI_EAGAIN. */
struct party_need {
	struct party *waiter;
	struct party *peer; /* NULL for any, and for one that has no file */
	const struct remote *remote;
	const struct process_pending *pending; /* NULL for the retried post */
	bool is_standing;		       /* it is not what the present wait is for */
};

/* A message that its receiver has not taken, beside a receive for a similar tag. */
struct stray_message {
	struct party *sender; /* NULL if there is none */
	uint64_t tag;
	uint64_t wanted;
};

/* One process. */
struct party {
	const struct process *process;
	uint64_t called_ns;
	uint64_t progressed_ns;
	uint64_t age_ns;		     /* of its wait, or else of its last call */
	const struct process_thread *thread; /* the one that waits */
	struct party_need *needs;	     /* the retried post, then the newest first */
	size_t need_count;
	uint64_t untaken; /* tagged messages that were sent to it */
	struct stray_message stray;
	size_t cycle; /* equal for those that wait for each other; else 0 */
	enum stance stance;
	enum outlook outlook;
	bool is_stopped;
	bool has_other_thread; /* which may be computing */
	bool waits_for_all;
	bool is_culprit;
};

struct waits {
	struct party *parties; /* in the job's order */
	size_t count;
	struct party_need *needs;
	size_t need_count;
	bool is_past;	   /* the waiters have ended, so ages end at their last call */
	bool is_too_young; /* a running process has begun a wait that may last */
	bool has_death;
	size_t missing_ranks;
};

/* Whether the call in which @party waits has a name that begins with @start. */
static inline bool party_is_in(const struct party *party, const char *start)
{
	return party->thread && party->thread->site &&
	       strncmp(party->thread->site->api, start, strlen(start)) == 0;
}

/* Such a call returns at once, so the program may be at work between two of them. */
static inline bool party_only_tests(const struct party *party)
{
	return party_is_in(party, "MPI_Test") ||
	       (party_is_in(party, "MPI_I") && !party_is_in(party, "MPI_Init") &&
		!party_is_in(party, "MPI_Intercomm"));
}

static inline bool party_may_compute(const struct party *party)
{
	return party->has_other_thread || party->stance == STANCE_POLLING ||
	       party_only_tests(party);
}

static inline bool party_polls_in_vain(const struct party *party)
{
	return party->stance == STANCE_WAITING || party->stance == STANCE_POLLING;
}

/* For how long its calls have all been in vain. */
static inline uint64_t party_vain_ns(const struct party *party)
{
	return less_or_zero(party->called_ns, MAX(party->progressed_ns, party->process->opened_ns));
}

/* Open MPI's jumps to ompi_mpi_finalize(), and so leaves no frame of its own. */
static inline bool thread_is_finalizing(const struct process_thread *thread)
{
	return thread && thread->site && strcasestr(thread->site->api, "MPI_Finalize");
}

static inline bool party_is_finalizing(const struct party *party)
{
	return thread_is_finalizing(party->thread);
}

static inline bool need_is_receive(const struct party_need *need)
{
	return need->pending && (need->pending->flags & PENDING_RECEIVE);
}

static inline bool need_is_from_any(const struct party_need *need)
{
	return need_is_receive(need) && need->remote->fi_addr == NO_FI_ADDR &&
	       !need->remote->address;
}

static inline bool need_is_dropped(const struct party_need *need)
{
	return need->pending && (need->pending->flags & PENDING_DROPPED);
}

#endif
