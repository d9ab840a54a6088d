/* The report as CSV (RFC 4180): a row for each op of each process. */
#include <inttypes.h>
#include <string.h>

#include "output/escape.h"
#include "output/report.h"

/* A spreadsheet runs a cell that starts like a formula, quoted or not. */
static void write_text(FILE *stream, const char *text)
{
	const char first = text[strspn(text, " ")];

	fputs(first && strchr("=+-@", first) ? "\"'" : "\"", stream);
	write_escaped(stream, text, (struct quoting){ .quote = "\"\"", .backslash = "\\" });
	fputs("\",", stream);
}

static void write_latency(FILE *stream, const struct process *process, const struct process_op *op)
{
	for (size_t i = 0; i < process->latency_count; i++) {
		const struct process_latency *latency = &process->latencies[i];

		if (latency->op == op->name &&
		    compare_channels(&latency->channel, &op->channel) == 0) {
			fprintf(stream, "%" PRIu64 ",%" PRIu64 ",%" PRIu64,
				times_percentile(&latency->times, 50),
				times_percentile(&latency->times, 99), latency->times.max_ns);
			return;
		}
	}
	fputs(",,", stream);
}

static void write_row(FILE *stream, const struct process *process, const struct process_op *op)
{
	const struct outcomes *calls = &op->outcomes;

	write_text(stream, process->program);
	fprintf(stream, "%" PRIu32 ",", (uint32_t)process->pid);
	write_text(stream, process->host);
	if (process->rank >= 0)
		fprintf(stream, "%" PRId32, process->rank);
	fputc(',', stream);
	write_text(stream, process_state_name(process->state));
	write_text(stream, op->name);
	write_text(stream, op->channel.provider);
	write_text(stream, op->channel.endpoint);
	fprintf(stream, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",", calls->ok,
		calls->again, calls->errors, calls->injected, calls->bytes);
	write_latency(stream, process, op);
	fputs("\r\n", stream);
}

bool report_csv(FILE *stream, const struct job *job, const struct report_options *options)
{
	(void)options;
	fputs("program,pid,host,rank,state,op,provider,endpoint,ok,again,errors,injected,bytes,"
	      "p50_ns,p99_ns,max_ns\r\n",
	      stream);
	for (size_t i = 0; i < job->process_count; i++)
		for (size_t j = 0; j < job->processes[i].op_count; j++)
			write_row(stream, &job->processes[i], &job->processes[i].ops[j]);
	return !job->out_of_memory;
}
