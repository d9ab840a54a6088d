/*
 * Undoing something when a thread leaves a call without returning from it: by pthread_cancel(), or
 * by a siglongjmp() out of a signal handler. pthread_cleanup_push() serves only the first. glibc's
 * older functions serve both; it still exports and uses them, but no longer declares them.
 */
#ifndef LFI_BASE_UNWIND_H
#define LFI_BASE_UNWIND_H

#include <pthread.h>

/* It must be on the stack, since its address tells glibc whether a jump has passed it. */
struct unwind_guard {
	struct _pthread_cleanup_buffer buffer;
};

void unwind_guard_begin(struct unwind_guard *guard, void (*undo)(void *),
			void *argument) __asm__("_pthread_cleanup_push");
void unwind_guard_end(struct unwind_guard *guard, int should_undo) __asm__("_pthread_cleanup_pop");

#endif
