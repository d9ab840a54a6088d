#include "cli/interrupt.h"

#include <signal.h>
#include <stddef.h>

#include "base/macros.h"

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
	(void)number;
	interrupted = 1;
}

void catch_interrupts(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	const struct sigaction action = { .sa_handler = note_interrupt,
					  .sa_flags = SA_RESTART | SA_RESETHAND };
	struct sigaction before;

	/* What nohup ignores stays ignored. */
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
}

bool was_interrupted(void)
{
	return interrupted;
}
