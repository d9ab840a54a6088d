/*
 * The memory that chunks lie in: pieces of the result file. While that cannot grow they go to
 * private memory, which is copied to the file once it can. Callers hold LOCK_RESULTS,
 * except where it says otherwise.
 */
#ifndef LFI_RESULTS_STORE_H
#define LFI_RESULTS_STORE_H

#include "results/file.h"
#include "results/source.h"

/* Chunks are written by different threads, so none shares a cache line with another. */
#define CHUNK_ALIGNMENT 64

/*
 * Finds zeroed room for a chunk, which readers see after store_advance(). NULL without memory. If
 * the file has just failed to grow, *@why is set.
 */
void *store_room(size_t size, const char **why);
void store_advance(size_t size);

/* Whether there are results, even if they have no file yet. */
bool store_is_open(void);

/* These need no lock. The path is NULL if there is no file. */
const char *store_path(void);
void store_mark_exited(void);
uint64_t store_opened_ns(void);

/* In the child of a fork: puts private memory where the parent's file was mapped. */
void store_leave_parent(void);

/* Reads the results of a process that has a file and has exited, private ones included. */
read_fn store_read;

/* The rest need the spare stack. Those that return a string give NULL, or why they failed. */

/*
 * Starts anew. The file is made for the first chunk, and has a temporary name until store_save().
 */
void store_open(const struct writer_process *process);

/* Grows the file by room for a chunk of @size, and for the counts that follow it. */
const char *store_reserve(size_t size);

/* Brings the file up to date with what is in private memory. */
const char *store_save(void);

/* The same, at exit, after which stores to that memory go straight to the file. */
void store_finish(void);

#endif
