/* Signals by name, and what shells and launchers say of the one that ended their child. */
#ifndef LFI_CLI_SWEEP_SIGNALS_H
#define LFI_CLI_SWEEP_SIGNALS_H

#include <signal.h>

#include "base/value.h"

/* Shells, mpirun and srun add this to the signal that ended their child. */
#define SIGNAL_STATUS_BASE 128

/* Whether a process gets this signal for a fault of its own. */
bool is_fault_signal(int number);

/* The fault signals that a run's output speaks of. */
struct told_signals {
	sigset_t by_launcher;
	sigset_t by_anyone;
};

void signals_read_line(struct told_signals *told, const char *line);
/*
 * srun's status is the highest of its tasks', which may be that of one that it ended itself, after
 * another had failed. But it prints how each ended. Gives the signal of the first, 0 if that
 * exited, and else @number.
 */
int signal_behind_srun(const char *output, int number);

#endif
