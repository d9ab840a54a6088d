/* Builds result files in memory, without the library's writer. */
#ifndef LFI_TESTS_SAMPLE_H
#define LFI_TESTS_SAMPLE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "results/layout.h"
#include "results/reader/read.h"

union sample {
	struct result_header header;
	char bytes[16384];
};

struct sample_process {
	const char *program; /* default: "app" */
	const char *host;    /* default: this one */
	const char *boot_id;
	const char *run_id;
	int32_t pid;
	int32_t rank;
	uint32_t flags;
};

struct sample_calls {
	enum op op;
	uint16_t channel;
	uint64_t ok;
	uint64_t size; /* of each ok call */
	uint64_t again;
	uint64_t errors;
	uint64_t injected;
};

void sample_start(union sample *sample, struct sample_process process);
/* An exited process that opened and closed a fabric, with "tcp;ofi_rxm" rdm as channel 0. */
void sample_start_rank(union sample *sample, int32_t rank);

void *sample_chunk(union sample *sample, uint16_t type, const void *fixed, size_t fixed_size,
		   const void *tail, size_t tail_size);
void sample_channel(union sample *sample, uint32_t index, const char *provider, const char *type);
struct counts_chunk *sample_calls(union sample *sample, struct sample_calls calls);
void sample_rule(union sample *sample, const char *name, struct rule_chunk rule);
void sample_coverage(union sample *sample, uint32_t rule, uint32_t channel, enum op op);
void sample_objects(union sample *sample, const char *kind, struct objects_chunk objects);
void sample_warning(union sample *sample, const char *message);

/* The first returns the reader's answer, and the second asserts that it took the file. */
const char *sample_try(struct job *job, const union sample *sample);
void sample_read(struct job *job, const union sample *sample);

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
/* Runs of spaces and newlines in @text count as one space. */
void check_contains(const char *text, const char *part, bool expected, const char *file, int line);

#endif
