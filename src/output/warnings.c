#include "output/warnings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "results/layout.h"
#include "results/reader/array.h"

#define MPI_HINTS                                                                         \
	HINT_MARK "on one host, MPI libraries use libfabric only when told to:" HINT_MARK \
		  "Open MPI: mpirun --mca pml cm --mca mtl ofi"                           \
		  " --mca mtl_ofi_provider_include tcp" HINT_MARK                         \
		  "MPICH: MPIR_CVAR_CH4_NETMOD=ofi MPIR_CVAR_NOLOCAL=1" HINT_MARK         \
		  "Intel MPI: I_MPI_FABRICS=ofi"

static PRINTF_LIKE(2, 3) void warn(struct warnings *warnings, const char *format, ...)
{
	char **message = ARRAY_APPEND(warnings->messages, warnings->count);
	va_list arguments;

	va_start(arguments, format);
	if (!message || vasprintf(message, format, arguments) < 0) {
		warnings->count -= message != NULL;
		warnings->out_of_memory = true;
	}
	va_end(arguments);
}

bool rule_ever_matched(const struct job_rule *rule)
{
	return rule->flags & RULE_UNCOUNTED ? rule->flags & RULE_BOUND : rule->reached;
}

static bool opened_a_fabric(const struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		for (size_t j = 0; j < process->object_count; j++)
			if (process->objects[j].opened &&
			    strcmp(process->objects[j].kind, "fabric") == 0)
				return true;
	}
	return false;
}

/* A fabric has no endpoint type, so its provider is named alone only if nothing else has one. */
static void name_channels(struct text *text, const struct job *job)
{
	for (size_t i = 0; i < job->channel_count; i++) {
		const struct job_channel *channel = &job->channels[i];

		if (!*channel->provider || (!*channel->endpoint && i + 1 < job->channel_count &&
					    channel[1].provider == channel->provider))
			continue;
		text_add(text, text->length ? ", " : "");
		text_add(text, channel->provider);
		text_add(text, *channel->endpoint ? " " : "");
		text_add(text, channel->endpoint);
	}
}

static void warn_of_rules(struct warnings *warnings, const struct job *job, enum report_scope scope,
			  bool has_fabric)
{
	char buffer[512];
	struct text in_use = TEXT_IN(buffer);

	name_channels(&in_use, job);
	for (size_t i = 0; i < job->rule_count; i++) {
		const struct job_rule *rule = job->rules[i];
		const char *cause, *detail = "";

		if (rule_ever_matched(rule) ||
		    (scope == SCOPE_PROCESS && !(rule->flags & RULE_APPLIES)))
			continue;
		if ((rule->flags & RULE_APPLIES) && !rule->was_armed) {
			warn(warnings,
			     "rule '%s' was never armed" HINT_MARK
			     "`lfi arm %s` arms it while the program runs",
			     rule->name, rule->name);
			continue;
		}
		if (!(rule->flags & RULE_APPLIES)) {
			/* A process whose provider no rule takes makes no file. */
			cause = rule->flags & RULE_PICKS_PROVIDER
					? "no process both opened a provider that its provider selector takes, and "
					: "no process that used libfabric ";
			detail = "matched its program, rank, host, cmdline and env selectors";
		} else if (!has_fabric) {
			cause = "no fabric was opened";
		} else if (!(rule->flags & RULE_BOUND)) {
			cause = "its provider and endpoint selectors fit nothing that its processes "
				"opened; in use: ";
			detail = text_string(&in_use);
		} else {
			cause = "its ops were never called, or no call passed its filters";
		}
		warn(warnings, "rule '%s' never matched%s: %s%s", rule->name,
		     scope == SCOPE_PROCESS ? " in this process" : "", cause, detail);
	}
}

static void warn_of_no_fabric(struct warnings *warnings, const struct job *job,
			      enum report_scope scope)
{
	if (scope == SCOPE_PROCESS)
		warn(warnings, "this process opened no fabric" MPI_HINTS);
	else if (job->process_count)
		warn(warnings,
		     "the job opened no fabric in any process that a rule matched" MPI_HINTS);
	else if (!job->skipped_count)
		warn(warnings, "there are no result files: either the job opened no fabric, or the "
			       "rules never matched a process that opened one" MPI_HINTS);
}

bool warnings_find(struct warnings *warnings, const struct job *job, enum report_scope scope)
{
	const bool has_fabric = opened_a_fabric(job);

	*warnings = (struct warnings){ .out_of_memory = job->out_of_memory };
	if (job->skipped_count)
		warn(warnings, "the report is incomplete: %zu %s skipped", job->skipped_count,
		     job->skipped_count == 1 ? "file was" : "files were");
	if (!has_fabric)
		warn_of_no_fabric(warnings, job, scope);
	warn_of_rules(warnings, job, scope, has_fabric);
	if (!warnings->out_of_memory)
		return true;
	warnings_free(warnings);
	return false;
}

void warnings_free(struct warnings *warnings)
{
	for (size_t i = 0; i < warnings->count; i++)
		free(warnings->messages[i]);
	free((void *)warnings->messages);
	*warnings = (struct warnings){ 0 };
}
