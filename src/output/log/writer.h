/* The formats of `lfi log`, which are written an entry at a time. */
#ifndef LFI_OUTPUT_LOG_WRITER_H
#define LFI_OUTPUT_LOG_WRITER_H

#include <stdio.h>

#include "results/reader/timeline.h"

/* All but the stream starts zeroed, and is the format's. */
struct log_writer {
	FILE *stream;
	uint64_t origin_ns;
	void *track_tree;
	uint32_t track_count;
	uint64_t run_count;
};

struct log_format {
	const char *name;
	/* False if memory ran out. The entry's process must last until finish(). */
	bool (*write)(struct log_writer *writer, const struct timeline_entry *entry);
	void (*finish)(struct log_writer *writer); /* may be NULL */
};

extern const struct log_format log_text;
extern const struct log_format log_json;
extern const struct log_format log_perfetto;

/* The JSON members that say what a call was given and how it ended. */
void log_write_details(FILE *stream, const struct timeline_entry *entry);

#endif
