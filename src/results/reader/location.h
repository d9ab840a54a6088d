/* Where in the source an address is. Only the command can look that up. */
#ifndef LFI_RESULTS_READER_LOCATION_H
#define LFI_RESULTS_READER_LOCATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any member may come from an untrusted file. */
struct code_address {
	const char *object;
	uint64_t address; /* a return address, as the object file numbers it */
	const void *build_id;
	size_t build_id_size; /* 0 if it is not known */
	uint64_t ran_ns;      /* wall clock, when the process had started; 0 if it is not known */
};

struct source_frame {
	const char *function; /* demangled; NULL if it is not known */
	const char *file;     /* NULL if it is not known */
	uint32_t line;
};

struct location {
	/* Innermost first: each is inlined in the next. None without libdw, or without a symbol. */
	struct source_frame *frames;
	size_t frame_count;
	const char *callee; /* the function that is called there; NULL if it is not known */
	bool is_callee_own; /* it is in the same object */
	/* The file has another build id or, if none was given, is newer than the process. */
	bool has_changed;
};

/* The answer is never NULL, and lasts as long as the process. */
typedef const struct location *locate_fn(const struct code_address *code);

#endif
