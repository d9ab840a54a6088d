#include "results/reader/backlog.h"

/* Less may well be on its way, or have been sent between the readings of two files. */
#define LEAST_BACKLOG 100
#define LEAST_SHARE 4

void job_sum_messages_sent(struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++) {
		for (size_t j = 0; j < job->processes[i].sending_count; j++) {
			const struct process_sending *sending = &job->processes[i].sendings[j];
			const struct process *target = sending->remote.process;

			for (enum message_kind kind = 0; target && kind < MESSAGE_KIND_COUNT;
			     kind++)
				job->processes[target - job->processes].inbox.sent[kind] +=
					sending->messages[kind];
		}
	}
}

bool process_has_backlog(const struct process *process, uint64_t *sent, uint64_t *taken)
{
	const struct inbox *inbox = &process->inbox;

	*sent = *taken = 0;
	for (enum message_kind kind = 0; kind < MESSAGE_KIND_COUNT; kind++) {
		if (!(inbox->untracked & BIT(kind))) {
			*sent += inbox->sent[kind];
			*taken += inbox->taken[kind];
		}
	}
	return process->is_tracked && !process->is_incomplete &&
	       less_or_zero(*sent, *taken) >= LEAST_BACKLOG &&
	       *sent - *taken >= *sent / LEAST_SHARE;
}
