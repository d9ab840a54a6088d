#include "output/warnings.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/heap.h"
#include "base/text.h"
#include "output/differences.h"
#include "output/link_warnings.h"
#include "output/mixture.h"
#include "output/text/units.h"
#include "results/layout.h"

#define LINKED_HINT \
	HINT_MARK "with libfabric linked in, behind a launcher or script: FI_HOOK=lfi lfi run ..."

bool rule_ever_matched(const struct job_rule *rule)
{
	return rule->flags & RULE_UNCOUNTED ? rule->flags & RULE_BOUND : rule->reached;
}

static bool opened_a_fabric(const struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		if (process->setup.library.flags & LIBRARY_OPENED_FABRIC)
			return true;
		for (size_t j = 0; j < process->object_count; j++)
			if (process->objects[j].opened &&
			    strcmp(process->objects[j].kind, "fabric") == 0)
				return true;
	}
	return false;
}

static bool needs_a_fabric(const struct job *job)
{
	for (size_t i = 0; i < job->rule_count; i++)
		if (!(job->rules[i]->flags & RULE_ONLY_MEMORY))
			return true;
	return !job->rule_count;
}

/*
 * The channel of a fabric has no endpoint type. It is left out if the same provider has a channel
 * with one.
 */
static void name_channels(struct text *text, const struct job *job)
{
	for (size_t i = 0; i < job->channel_count; i++) {
		const struct job_channel *channel = &job->channels[i];

		if (!*channel->provider || (!*channel->endpoint && i + 1 < job->channel_count &&
					    channel[1].provider == channel->provider))
			continue;
		text_add(text, text->length ? ", " : "; in use: ");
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

		if (rule_ever_matched(rule) || rule->misses[MISS_CLAIMED] ||
		    link_escapes(rule->misses) ||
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
		} else if (!has_fabric && !(rule->flags & RULE_ONLY_MEMORY)) {
			cause = "no fabric was opened";
		} else if (!(rule->flags & RULE_BOUND) && (rule->flags & RULE_PICKS_DOMAIN)) {
			cause = "its provider, endpoint and domain selectors fit nothing that its "
				"processes opened";
			detail =
				HINT_MARK "the rule '* * * fi_domain log' shows the domains' names";
		} else if (!(rule->flags & RULE_BOUND)) {
			cause = "its provider and endpoint selectors fit nothing that its processes "
				"opened";
			detail = job->channel_count ? text_string(&in_use) : "";
		} else if (rule->flags & RULE_PER_MESSAGE) {
			cause = "no message with a completion entry came for its ops and passed its filters";
		} else {
			cause = "its ops were never called, or no call passed its filters";
		}
		if ((rule->flags & RULE_BOUND) && (rule->flags & RULE_PICKS_ADDRESS))
			detail =
				HINT_MARK "address= must fit a peer's whole address, port and all; "
					  "the rule '* * * data count by=peer' shows them";
		warn(warnings, "rule '%s' never matched%s: %s%s", rule->name,
		     scope == SCOPE_PROCESS ? " in this process" : "", cause, detail);
	}
}

static void warn_of_undelivered(struct warnings *warnings, const struct job *job)
{
	for (size_t i = 0; i < job->rule_count; i++) {
		const struct job_rule *rule = job->rules[i];

		if (rule->undelivered)
			warn(warnings,
			     "rule '%s' did not deliver %" PRIu64 " of its %" PRIu64
			     " faults: a receive fails only when a message comes for it" HINT_MARK
				     UNDELIVERED_HINT,
			     rule->name, rule->undelivered, rule->fired);
	}
}

static void warn_of_misses(struct warnings *warnings, const struct job *job)
{
	static const struct {
		char verb[24];
		char noun[8];
		char cause[232];
	} texts[MISS_COUNT] = {
		[MISS_UNSIGNALLED] = { "had no effect on", "post",
				       " without a completion entry, as on a counter" HINT_MARK
				       "via=completion acts on a CQ's entries; via=call acts on any post" },
		[MISS_OVERRULED] = { "had no effect on", "call",
				     " that an earlier rule had failed or dropped" },
		[MISS_CLAIMED] = { "passed over", "receive",
				   " by probe and claim, which faults leave alone" HINT_MARK
				   "MPI_Mrecv receives so, and mpi4py's recv unless "
				   "MPI4PY_RC_RECV_MPROBE=false is set; a rule on the sends reaches them" },
		[MISS_TRIGGERED] = { "passed over", "post",
				     " with FI_TRIGGER, which faults leave alone" },
		[MISS_COLLECTIVE] = { "passed over", "call",
				      " of the provider's collectives, which escape a link" },
		[MISS_MANY_LINKS] = { "passed over", "post", " that four earlier links had taken" },
		[MISS_DEVICE] = { "passed over", "post",
				  " from device memory, which lfi cannot copy" },
		[MISS_NO_COPY] = { "passed over", "post",
				   " whose payload lfi had no room to copy, or could not register" },
		[MISS_TOO_SHORT] = { "had no effect on", "post",
				     " whose payload has no byte at the offset" },
	};

	for (size_t i = 0; i < job->rule_count; i++) {
		const struct job_rule *rule = job->rules[i];

		for (enum miss miss = 0; miss < MISS_COUNT; miss++)
			if (rule->misses[miss])
				warn(warnings, "rule '%s' %s %" PRIu64 " %s%s%s", rule->name,
				     texts[miss].verb, rule->misses[miss], texts[miss].noun,
				     plural(rule->misses[miss], "s"), texts[miss].cause);
	}
}

/* The processes are sorted by rank. Without a size, the highest rank stands in for it. */
static void warn_of_missing_ranks(struct warnings *warnings, const struct job *job)
{
	int64_t size = 0, present = 0, first_missing = 0, last = -1;
	bool expects_all = false;

	for (size_t i = 0; i < job->process_count && job->processes[i].rank >= 0; i++) {
		const struct process *process = &job->processes[i];

		expects_all |= !process->is_picked;
		size = MAX(size, process->job_size);
		present += process->rank != last;
		first_missing += process->rank == first_missing;
		last = process->rank;
	}
	/* A lone process may have its rank from a variable that means something else. */
	if (!expects_all || (!size && present == 1))
		return;
	size = MAX(size, last + 1);
	if (present < size)
		warn(warnings,
		     "the report lacks %" PRId64 " of ranks 0 to %" PRId64
		     ", first rank %" PRId64 HINT_MARK
		     "their files may be elsewhere, as when hosts do not share the output folder" HINT_MARK
		     "a rank has no file until it opens a fabric that a rule matches",
		     size - present, size - 1, first_missing);
}

static const char *hints_for_no_fabric(const struct job *job)
{
	bool is_mpi = job->is_mpi_without_libfabric, has_called = false;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process_setup *setup = &job->processes[i].setup;

		if (setup_lacks_provider(setup))
			return HINT_MARK "fi_getinfo found no provider; `lfi why` says why";
		has_called |= setup->library.path != NULL;
		is_mpi |= (setup->lineage.flags & (LINEAGE_MPI | LINEAGE_FORKED)) == LINEAGE_MPI;
	}
	if (has_called)
		return "";
	return is_mpi ? MPI_HINTS LINKED_HINT : LINKED_HINT;
}

static void warn_of_no_fabric(struct warnings *warnings, const struct job *job,
			      enum report_scope scope)
{
	const char *hints = hints_for_no_fabric(job);

	if (scope == SCOPE_PROCESS)
		warn(warnings, "this process opened no fabric%s", hints);
	else if (job->process_count)
		warn(warnings, "the job opened no fabric in any process that a rule matched%s",
		     hints);
	else if (!job->skipped_count)
		warn(warnings,
		     "there are no result files: either the job opened no fabric, or the "
		     "rules never matched a process that opened one, or lfi said that it "
		     "could not write them%s",
		     hints);
}

bool warnings_find(struct warnings *warnings, const struct job *job, enum report_scope scope)
{
	const bool has_fabric = opened_a_fabric(job);

	*warnings = (struct warnings){ .out_of_memory = job->out_of_memory };
	if (job->skipped_count)
		warn(warnings, "the report is incomplete: %zu %s skipped", job->skipped_count,
		     job->skipped_count == 1 ? "file was" : "files were");
	if (scope == SCOPE_JOB) {
		warn_of_mixed_runs(warnings, job);
		warn_of_missing_ranks(warnings, job);
		warn_of_differences(warnings, job);
	}
	warn_of_undelivered(warnings, job);
	warn_of_misses(warnings, job);
	warn_of_links(warnings, job);
	/* What is not in an incomplete file may have happened all the same. */
	if (!job_is_incomplete(job)) {
		if (!has_fabric && needs_a_fabric(job))
			warn_of_no_fabric(warnings, job, scope);
		warn_of_rules(warnings, job, scope, has_fabric);
	}
	if (!warnings->out_of_memory)
		return true;
	warnings_free(warnings);
	return false;
}

void warnings_free(struct warnings *warnings)
{
	for (size_t i = 0; i < warnings->count; i++)
		heap_free(warnings->messages[i]);
	heap_free((void *)warnings->messages);
	*warnings = (struct warnings){ 0 };
}
