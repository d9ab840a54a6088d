/* The input is a result file, which goes through every format of `lfi report` and `lfi log`. */
#include "fuzz.h"
#include "output/emitter.h"
#include "output/format.h"
#include "output/log/writer.h"
#include "output/verdict/verdict.h"
#include "results/reader/finish.h"
#include "results/reader/read.h"

static void write_reports(FILE *stream, const struct job *job)
{
	const struct report_options full = { .scope = SCOPE_PROCESS, .all = true, .utf8 = true };
	struct job_verdict verdict;

	for (size_t i = 0; i < report_format_count; i++)
		REQUIRE(report_formats[i].write(stream, job, &(struct report_options){ 0 }));
	REQUIRE(report_text(stream, job, &full));
	REQUIRE(verdict_find(&verdict, job) && emit_json(stream, verdict_emit, &verdict));
	verdict_free(&verdict);
}

/* The second process, another rank with the same counts, brings in the code that merges. */
static void report(FILE *stream, const uint8_t *bytes, size_t length)
{
	struct job job = { 0 };

	if (!job_read_memory(&job, bytes, length) && length % 2 &&
	    !job_read_memory(&job, bytes, length) && job.process_count == 2) {
		job.processes[1].pid ^= 1;
		job.processes[1].rank ^= job.processes[1].rank >= 0;
	}
	job_finish(&job);
	write_reports(stream, &job);
	job_free(&job);
}

static void write_log(FILE *stream, const struct log_format *format, const uint8_t *bytes,
		      size_t length)
{
	struct log_writer writer = { .stream = stream };
	struct timeline timeline = { 0 };
	struct recording recording;
	struct timeline_entry entry;
	struct job job = { 0 };
	uint64_t entries = 0;

	if (recording_open_memory(&recording, bytes, length))
		return;
	REQUIRE(!format->add || format->add(&writer, &recording));
	timeline_add(&timeline, &recording);
	for (; timeline_next(&timeline, &entry); entries++)
		REQUIRE(format->write(&writer, &entry));
	REQUIRE(entries <= length / sizeof(struct record));
	if (format->finish) {
		job_read_memory(&job, bytes, length);
		job_finish(&job);
		REQUIRE(format->finish(&writer, &job));
		job_free(&job);
	}
	timeline_free(&timeline);
	recording_close(&recording);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	FILE *stream = fopen("/dev/null", "we");

	REQUIRE(stream);
	report(stream, bytes, length);
	write_log(stream, &log_text, bytes, length);
	write_log(stream, &log_json, bytes, length);
	write_log(stream, &log_perfetto, bytes, length);
	fclose(stream);
	return 0;
}
