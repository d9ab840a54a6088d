/*
 * A preload that refuses memory to liblfi.so alone: its allocations number STARVE_FIRST to
 * STARVE_LAST fail. The first refusal makes the file "starved".
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static unsigned long setting(const char *name)
{
	const char *text = getenv(name);

	return text ? strtoul(text, NULL, 10) : 0;
}

static bool refuses(void *caller)
{
	static unsigned long count;
	struct dl_find_object found;
	unsigned long ordinal;

	if (_dl_find_object(caller, &found) || !strstr(found.dlfo_link_map->l_name, "/liblfi.so"))
		return false;
	ordinal = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
	if (ordinal < setting("STARVE_FIRST") || ordinal > setting("STARVE_LAST"))
		return false;
	close(creat("starved", 0600));
	errno = ENOMEM;
	return true;
}

/* The assembler name spares us the C library's own names for the parameters. */
#define STARVE(type, name, failure, parameters, arguments)                                \
	type starved_##name parameters __asm__(#name);                                    \
	type starved_##name parameters                                                    \
	{                                                                                 \
		static __typeof__(starved_##name) *next;                                  \
                                                                                          \
		if (!next)                                                                \
			next = (__typeof__(next))dlsym(RTLD_NEXT, #name);                 \
		return refuses(__builtin_return_address(0)) ? (failure) : next arguments; \
	}

/* clang-format off */
STARVE(void *, malloc, NULL, (size_t size), (size))
STARVE(void *, calloc, NULL, (size_t count, size_t size), (count, size))
STARVE(void *, realloc, NULL, (void *old, size_t size), (old, size))
STARVE(void *, reallocarray, NULL, (void *old, size_t count, size_t size), (old, count, size))
STARVE(char *, strdup, NULL, (const char *text), (text))
STARVE(char *, strndup, NULL, (const char *text, size_t size), (text, size))
STARVE(int, vasprintf, -1, (char **text, const char *format, va_list values), (text, format, values))
STARVE(FILE *, open_memstream, NULL, (char **text, size_t *size), (text, size))
STARVE(void *, mmap64, MAP_FAILED, (void *at, size_t size, int access, int flags, int fd, off_t from),
       (at, size, access, flags, fd, from))
