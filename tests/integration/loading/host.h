/* What the steps of the host share. */
#ifndef LFI_TESTS_HOST_H
#define LFI_TESTS_HOST_H

#include <err.h>
#include <sysexits.h>

#define die(...) errx(EX_SOFTWARE, __VA_ARGS__)

void *load(const char *path, int flags);

void step_attach(const char *unused);
void step_detach(const char *unused);
/* Attaches, uses the current plugin and detaches, while a thread loads and unloads @path. */
void step_race(const char *path);
/* Forks while a thread attaches and detaches. Each child attaches and loads @path. */
void step_fork(const char *path);
/* These two look @name up while a thread stays inside dl_iterate_phdr(). */
void step_look_up(const char *name);
void step_look_up_in_child(const char *name);
void step_use(const char *unused);

#define STRESS_ROUNDS 40

#endif
