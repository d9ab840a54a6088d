/* Writing from inside someone else's process: errno is kept and no signal is raised. */
#ifndef LFI_BASE_SAY_H
#define LFI_BASE_SAY_H

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

/* Writes all of @bytes. Returns 0 or an errno value; SIGPIPE and SIGXFSZ are swallowed. */
int write_quietly(int fd, const char *bytes, size_t length);

/*
 * Notes what descriptor 2 is at start. A program that closes it may get the number back for a
 * file or socket of its own, which lfi must not write into.
 */
void say_init(void);

/* False once descriptor 2 has become something that is not meant for messages. */
bool stderr_is_for_messages(void);

/* Writes to stderr, if it is for messages. */
int say_bytes(const char *bytes, size_t length);

/* One line on stderr, after "lfi: ". Paths and names in it are made safe for a terminal. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
