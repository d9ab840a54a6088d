/* Where in the source an address is. */
#ifndef LFI_CLI_SYMBOLS_LOCATION_H
#define LFI_CLI_SYMBOLS_LOCATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct source_frame {
	const char *function; /* demangled; NULL if it is not known */
	const char *file;     /* NULL if it is not known */
	uint32_t line;
};

struct location {
	/* Innermost first: each is inlined in the next. None without libdw, or without a symbol. */
	struct source_frame *frames;
	size_t frame_count;
	/* The file has another build id or, if none was given, is newer than the process. */
	bool has_changed;
};

#endif
