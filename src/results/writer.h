/* Writes this process's result file. Every function keeps errno. */
#ifndef LFI_RESULTS_WRITER_H
#define LFI_RESULTS_WRITER_H

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"
#include "results/file.h"

/* With @strict, a failure of lfi's own ends the process. */
void writer_set_strict(bool strict);

/*
 * Makes the file, or says why not and tries again later. It needs the spare stack. The strings of
 * @process, but for the command line, must last.
 */
void writer_open(const struct writer_process *process);

/*
 * Appends a chunk: a copy of @fixed, whose struct chunk is filled in here, and a tail. Returns the
 * chunk in the mapping, where it stays until exit, or NULL if even private memory has run out.
 */
void *writer_append(enum chunk_type type, const void *fixed, size_t fixed_size, const void *tail,
		    size_t tail_size); /* a NULL tail is zeros */
void *writer_append_strings(enum chunk_type type, const void *fixed, size_t fixed_size,
			    const char *const *strings, size_t count);

/* Adds a warning about the program to the file. */
void writer_warn(const char *format, ...) PRINTF_LIKE(1, 2);

/* Says that lfi failed, on stderr and in the file, unless *said is set; then sets it. */
void complain_once(bool *said, const char *format, ...) PRINTF_LIKE(2, 3);
void complain_of_memory(void);

#endif
