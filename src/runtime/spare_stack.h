/*
 * A memory call or exit() may come from a signal handler, whose stack may be small. So whatever
 * needs paths, printf() or much else runs on a stack of lfi's own.
 */
#ifndef LFI_RUNTIME_SPARE_STACK_H
#define LFI_RUNTIME_SPARE_STACK_H

/* Calls @work with LOCK_RESULTS held, and keeps errno. Calls may nest. */
void on_spare_stack(void (*work)(void *data), void *data);

#endif
