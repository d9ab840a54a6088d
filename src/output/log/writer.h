/* The formats of `lfi log`, which are written an entry at a time. */
#ifndef LFI_OUTPUT_LOG_WRITER_H
#define LFI_OUTPUT_LOG_WRITER_H

#include <stdio.h>

#include "results/reader/timeline.h"

/* What a trace could not show. */
struct log_coverage {
	bool lacks_sites;
	bool lacks_tracking;
	bool lacks_records; /* they were overwritten */
	bool has_too_many_sends;
	uint64_t sends, arrows;
};

/* All but the stream starts zeroed, and is the format's. */
struct log_writer {
	FILE *stream;
	struct trace *trace;
	struct log_coverage coverage; /* after finish() */
};

/* Each function returns false if memory ran out. Only write() is never NULL. */
struct log_format {
	const char *name;
	/* Once for a recording, before its entries. It must last until finish(). */
	bool (*add)(struct log_writer *writer, struct recording *recording);
	bool (*write)(struct log_writer *writer, const struct timeline_entry *entry);
	/* @job is a finished one, of the same files. */
	bool (*finish)(struct log_writer *writer, const struct job *job);
};

extern const struct log_format log_text;
extern const struct log_format log_json;
extern const struct log_format log_perfetto;

/* The JSON members that say what a call was given and how it ended. */
void log_write_details(FILE *stream, const struct timeline_entry *entry);

#endif
