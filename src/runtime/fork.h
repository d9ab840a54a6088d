/* The one list of what the library does when the process forks. */
#ifndef LFI_RUNTIME_FORK_H
#define LFI_RUNTIME_FORK_H

#include <stdbool.h>

/* Any function may be NULL. */
struct fork_handler {
	void (*before)(void);
	void (*in_parent)(void);
	void (*in_child)(void);
	struct fork_handler *next;
	bool is_listed;
};

/*
 * Adds @handler to the list, unless it is there. At each step the one that was added last runs
 * first. False without memory.
 */
bool fork_watch(struct fork_handler *handler);

#endif
