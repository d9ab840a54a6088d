#include "sample.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *sample_chunk(union sample *sample, uint16_t type, const void *fixed, size_t fixed_size,
		   const void *tail, size_t tail_size)
{
	const struct chunk head = { type, fixed_size, (fixed_size + tail_size + 7) / 8 * 8 };
	char *start = sample->bytes + sample->header.used;

	assert_true(sample->header.used + head.size <= sizeof(*sample));
	memcpy(start, fixed, fixed_size);
	memcpy(start, &head, sizeof(head));
	memcpy(start + fixed_size, tail, tail_size);
	sample->header.used += head.size;
	sample->header.size = sample->header.used;
	return start;
}

static void add_strings(union sample *sample, uint16_t type, const void *fixed, size_t fixed_size,
			const char *const *strings, size_t count)
{
	char tail[2048];
	char *end = tail;

	for (size_t i = 0; i < count; i++)
		end = stpcpy(end, strings[i] ? strings[i] : "") + 1;
	sample_chunk(sample, type, fixed, fixed_size, tail, (size_t)(end - tail));
}

void sample_start(union sample *sample, struct sample_process process)
{
	char host[HOST_NAME_MAX + 1] = "";
	const char *const strings[] = { process.program ? process.program : "app",
					process.host ? process.host : host, process.boot_id,
					process.run_id, "./app --fast" };

	gethostname(host, sizeof(host) - 1);
	memset(sample, 0, sizeof(*sample));
	sample->header = (struct result_header){ .magic = RESULT_MAGIC,
						 .byte_order = RESULT_BYTE_ORDER,
						 .version = RESULT_VERSION,
						 .header_size = sizeof(sample->header),
						 .flags = process.flags,
						 .used = sizeof(sample->header),
						 .pid = process.pid,
						 .rank = process.rank };
	add_strings(sample, CHUNK_PROCESS, &(struct process_chunk){ 0 },
		    sizeof(struct process_chunk), strings, ARRAY_SIZE(strings));
}

void sample_start_rank(union sample *sample, int32_t rank)
{
	sample_start(sample, (struct sample_process){
				     .pid = 5000 + rank, .rank = rank, .flags = RESULT_EXITED });
	sample_channel(sample, 0, "tcp;ofi_rxm", "rdm");
	sample_objects(sample, "fabric", (struct objects_chunk){ .opened = 1, .closed = 1 });
}

void sample_channel(union sample *sample, uint32_t index, const char *provider, const char *type)
{
	const struct channel_chunk channel = { .index = index };
	const char *const strings[] = { provider, type };

	add_strings(sample, CHUNK_CHANNEL, &channel, sizeof(channel), strings, ARRAY_SIZE(strings));
}

struct counts_chunk *sample_calls(union sample *sample, struct sample_calls calls)
{
	struct counts_chunk counts = { .op = calls.op,
				       .channel = calls.channel,
				       .buckets = op_has_field(calls.op, FIELD_bytes) ? SIZE_BUCKETS
										      : 1,
				       .again = calls.again,
				       .errors = calls.errors,
				       .injected = calls.injected,
				       .bytes = calls.ok * calls.size };
	uint64_t ok[SIZE_BUCKETS] = { 0 };

	stpcpy(counts.op_name, op_infos[calls.op].name);
	ok[size_bucket(calls.size)] = calls.ok;
	return sample_chunk(sample, CHUNK_COUNTS, &counts, sizeof(counts), ok,
			    counts.buckets * sizeof(uint64_t));
}

void sample_rule(union sample *sample, const char *name, struct rule_chunk rule)
{
	const char *const strings[] = { name, "intercept.conf:1", "count" };

	add_strings(sample, CHUNK_RULE, &rule, sizeof(rule), strings, ARRAY_SIZE(strings));
}

void sample_coverage(union sample *sample, uint32_t rule, uint32_t channel, enum op op)
{
	const struct coverage_chunk coverage = { .rule = rule, .channel = channel };
	struct op_mask mask = { 0 };

	op_mask_add(&mask, op);
	sample_chunk(sample, CHUNK_COVERAGE, &coverage, sizeof(coverage), &mask, sizeof(mask));
}

void sample_objects(union sample *sample, const char *kind, struct objects_chunk objects)
{
	add_strings(sample, CHUNK_OBJECTS, &objects, sizeof(objects), &kind, 1);
}

void sample_warning(union sample *sample, const char *message)
{
	add_strings(sample, CHUNK_WARNING, &(struct warning_chunk){ 0 },
		    sizeof(struct warning_chunk), &message, 1);
}

const char *sample_try(struct job *job, const union sample *sample)
{
	return job_read_memory(job, sample, sample->header.size);
}

void sample_read(struct job *job, const union sample *sample)
{
	const char *cause = sample_try(job, sample);

	assert_string_equal(cause ? cause : "", "");
}

void check_contains(const char *text, const char *part, bool expected, const char *file, int line)
{
	char *squeezed = strdup(text ? text : "");
	size_t length = 0;
	bool found;

	for (const char *at = text; at && *at; at++)
		if (!strchr(" \n", *at))
			squeezed[length++] = *at;
		else if (length && squeezed[length - 1] != ' ')
			squeezed[length++] = ' ';
	squeezed[length] = '\0';
	found = strstr(squeezed, part);
	free(squeezed);
	if (found != expected)
		fail_msg("%s:%d: '%s' is %s:\n%s", file, line, part, found ? "in" : "not in",
			 text ? text : "(nothing)");
}
