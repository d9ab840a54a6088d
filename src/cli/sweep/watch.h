/* Runs a command for a limited time, keeps the end of its output, and leaves no process behind. */
#ifndef LFI_CLI_SWEEP_WATCH_H
#define LFI_CLI_SWEEP_WATCH_H

#include <stdint.h>

#include "cli/launch.h"
#include "cli/sweep/deaths.h"
#include "cli/sweep/diagnosis.h"
#include "cli/sweep/sanitizers.h"
#include "cli/sweep/signals.h"

#define WATCH_TAIL_SIZE 4096
#define NO_TIMEOUT UINT64_MAX
/* Without it, a library that libfabric's psm provider loads turns a crash into exit(1). */
#define PLAIN_CRASH_VARIABLE "IPATH_NO_BACKTRACE"

struct ending {
	pid_t pid;
	int wait_status; /* unless it timed out or was interrupted */
	bool timed_out;
	bool left_some;	  /* matched processes outlived the command */
	int interruption; /* the signal that lfi itself got, or 0 */
	uint64_t duration_ns;
	char tail[WATCH_TAIL_SIZE + 1]; /* of stdout and stderr together */
	struct diagnosis *diagnosis;	/* if it timed out; for diagnosis_free() */
};

/* What else says how a run's processes ended, up to when the sweep ends them. Start from zero. */
struct evidence {
	struct deaths deaths;
	sigset_t orphan_signals; /* the faults that ended processes whose parents were gone */
	struct told_signals told;
	struct sanitizer_reports reports;
};

/*
 * Call descendants_adopt() first. False, after saying why, if the command could not be started.
 * With @all_must_end, the timeout holds for the matched processes that outlive it too.
 */
bool watch_command(struct launch launch, uint64_t timeout_ns, bool all_must_end,
		   struct ending *ending, struct evidence *evidence);
void evidence_free(struct evidence *evidence);

#endif
