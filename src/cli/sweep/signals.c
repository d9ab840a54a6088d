#include "cli/sweep/signals.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/compat.h"

#define SRUN_ERROR "srun: error: "

bool is_fault_signal(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGABRT || number == SIGILL ||
	       number == SIGFPE || number == SIGTRAP || number == SIGSYS;
}

/* Those of MPICH, Open MPI and Slurm. */
static bool is_from_launcher(const char *line)
{
	return strstr(line, "TERMINATED WITH THE EXIT STRING") ||
	       strstr(line, "exited on signal") ||
	       (strstr(line, SRUN_ERROR) && strstr(line, ": task"));
}

void signals_read_line(struct told_signals *told, const char *line)
{
	for (int number = 1; number <= LAST_PLAIN_SIGNAL; number++) {
		if (!is_fault_signal(number) || !strstr(line, strsignal(number)))
			continue;
		sigaddset(&told->by_anyone, number);
		if (is_from_launcher(line))
			sigaddset(&told->by_launcher, number);
	}
}

int signal_behind_srun(const char *output, int number)
{
	static const char exited[] = ": Exited with exit code ";

	for (const char *at = strstr(output, SRUN_ERROR); at; at = strstr(at + 1, SRUN_ERROR)) {
		char line[LINE_MAX];
		const char *code;

		snprintf(line, sizeof(line), "%.*s", (int)strcspn(at, "\n"), at);
		if (!strstr(line, ": task"))
			continue;
		code = strstr(line, exited);
		if (code)
			number = (int)strtol(code + strlen(exited), NULL, 10) - SIGNAL_STATUS_BASE;
		break;
	}
	return number > 0 && number <= LAST_PLAIN_SIGNAL ? number : 0;
}
