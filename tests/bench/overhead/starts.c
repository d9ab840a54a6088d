/*
 * starts PROGRAM COUNT LIBRARY...: starts PROGRAM under each library in turn, COUNT times, and
 * prints a line of nanoseconds for each turn.
 */
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture/program.h"

int main(int argc, char **argv)
{
	char *const command[] = { argv[1], NULL };

	for (long turn = argc > 3 ? strtol(argv[2], NULL, 10) : 0; turn > 0; turn--) {
		for (int i = 3; i < argc; i++) {
			uint64_t began;
			int status = 0;
			pid_t child;

			setenv("LD_PRELOAD", argv[i], 1);
			began = now_ns();
			if (posix_spawn(&child, command[0], NULL, NULL, command, environ) ||
			    waitpid(child, &status, 0) < 0 || status)
				die("%s failed", command[0]);
			printf("%" PRIu64 "%c", now_ns() - began, i + 1 < argc ? ' ' : '\n');
		}
	}
	return 0;
}
