/* A list of warnings. */
#ifndef LFI_OUTPUT_WARNING_LIST_H
#define LFI_OUTPUT_WARNING_LIST_H

#include <stdbool.h>
#include <stddef.h>

#include "base/heap.h"
#include "results/reader/array.h"

struct warnings {
	char **messages; /* they quote bytes from the files */
	size_t count;
	bool out_of_memory;
};

#define HINT_MARK "\nhint: "

/* Not exported, since the C library has a warn() too. */
static inline PRINTF_LIKE(2, 3) void warn(struct warnings *warnings, const char *format, ...)
{
	char **message = ARRAY_APPEND(warnings->messages, warnings->count);
	va_list arguments;

	va_start(arguments, format);
	if (message)
		*message = heap_format(format, arguments);
	if (!message || !*message) {
		warnings->count -= message != NULL;
		warnings->out_of_memory = true;
	}
	va_end(arguments);
}

#endif
