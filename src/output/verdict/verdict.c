#include "output/verdict/verdict.h"

#include <stdio.h>

#include "base/compat.h"
#include "base/heap.h"
#include "output/failure_totals.h"
#include "output/verdict/hang.h"
#include "output/verdict/no_provider.h"
#include "output/verdict/stance.h"
#include "output/verdict/wait_text.h"
#include "results/reader/array.h"

#define VERDICT_FORMAT 1
#define RECOVERY_NS (250 * NS_PER_MS)

const char *verdict_name(enum verdict_kind kind)
{
	static const char names[WHY_COUNT][16] = {
		[WHY_NONE] = "none",	     [WHY_NO_PROVIDER] = "no-provider",
		[WHY_FAILURE] = "failure",   [WHY_DEADLOCK] = "deadlock",
		[WHY_STALLED] = "stalled",   [WHY_DIED] = "died",
		[WHY_MISMATCH] = "mismatch", [WHY_UNKNOWN] = "unknown",
	};

	return names[kind];
}

/* A process that went on for long after a failure has got over it. */
static bool explains_hang(const struct job_verdict *verdict, const struct job *job,
			  const struct error_total *failure)
{
	const struct party *party = &verdict->waits.parties[failure->earliest_in - job->processes];

	/* The others' posts may fail because of one that is gone. */
	if ((verdict->kind == WHY_DIED || verdict->kind == WHY_STALLED) && !party->is_culprit)
		return false;
	return verdict->kind == WHY_UNKNOWN ||
	       less_or_zero(party->progressed_ns, failure->earliest->first.time_ns) < RECOVERY_NS;
}

/* The earliest is likely the cause of the rest. */
static void weigh_failures(struct job_verdict *verdict, const struct job *job,
			   const struct error_totals *errors)
{
	const struct error_total *cause = NULL;
	struct text summary = TEXT_IN(verdict->summary);
	char hang[SUMMARY_SIZE];

	if (!errors->count || !error_is_real_failure(errors->items->earliest))
		return;
	for (size_t i = 0;
	     !cause && i < errors->count && error_is_real_failure(errors->items[i].earliest); i++)
		if (!verdict->hangs || explains_hang(verdict, job, &errors->items[i]))
			cause = &errors->items[i];
	memcpy(hang, verdict->summary, sizeof(hang));
	if (cause) {
		verdict->kind = WHY_FAILURE;
		verdict->is_injected = false;
		verdict->culprits[0] = cause->earliest_in;
		verdict->culprit_count = 1;
		text_add_failure(&summary, cause);
		text_add(&summary, verdict->hangs ? "; after that, " : "");
		text_add(&summary, verdict->hangs ? hang : "");
	} else {
		text_add(&summary, hang);
		text_add(&summary, "; also, ");
		text_add_failure(&summary, errors->items);
	}
	text_string(&summary);
}

/* What else was found follows, since it is what the others made of the loss. */
static void weigh_kills(struct job_verdict *verdict, const struct job *job)
{
	const struct process_rule *killer = NULL;
	struct text summary = TEXT_IN(verdict->summary);
	char rest[SUMMARY_SIZE];
	size_t count = 0;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process_rule *share = killer_of(&job->processes[i]);

		killer = killer ? killer : share;
		if (share && share->rule == killer->rule)
			verdict->culprits[count++] = &job->processes[i];
	}
	if (!killer)
		return;
	memcpy(rest, verdict->summary, sizeof(rest));
	text_add(&summary, "rule '");
	text_add(&summary, killer->rule->name);
	text_add(&summary, "' killed ");
	text_add_processes(&summary, verdict->culprits, count);
	text_add(&summary, " with SIG");
	text_add(&summary, sigabbrev_np((int)killer->signal));
	if (verdict->kind != WHY_NONE) {
		text_add(&summary, "; ");
		text_add(&summary, rest);
	}
	text_string(&summary);
	verdict->kind = WHY_DIED;
	verdict->culprit_count = count;
	verdict->is_injected = true;
}

static bool judge(struct job_verdict *verdict, const struct job *job)
{
	struct error_totals errors;

	if (no_provider_find(verdict, job))
		return true;
	if (!hang_find(verdict, job) || !total_errors(job, &errors))
		return false;
	weigh_failures(verdict, job, &errors);
	error_totals_free(&errors);
	weigh_kills(verdict, job);
	if (!*verdict->summary)
		snprintf(verdict->summary, sizeof(verdict->summary), "%s",
			 job->process_count ? "lfi found no cause of a failure in these results"
					    : "there are no result files to judge");
	return true;
}

bool verdict_find(struct job_verdict *verdict, const struct job *job)
{
	*verdict = (struct job_verdict){ .culprits = (const struct process **)heap_allocate(
						 job->process_count + 1, sizeof(void *)) };
	if (verdict->culprits && judge(verdict, job))
		return true;
	verdict_free(verdict);
	return false;
}

/* Whether all only poll in vain, and some post names another process of the job. */
static bool all_poll_in_vain(const struct waits *waits)
{
	bool names_a_peer = false;

	for (const struct party *party = waits->parties; party < waits->parties + waits->count;
	     party++) {
		const struct process *process = party->process;

		if (process->state == PROCESS_EXITED || !process_is_profiled(process) ||
		    party_vain_ns(party) < PATIENCE_NS)
			return false;
		for (size_t i = 0; i < process->pending_count; i++)
			names_a_peer |= process->pending[i].peer.process != NULL;
	}
	return names_a_peer;
}

static bool has_died(const struct process *process)
{
	return process->state == PROCESS_DIED && !process->elsewhere;
}

void verdict_admit_limits(struct job_verdict *verdict)
{
	const struct party *first = NULL, *last = NULL;
	size_t died = 0, unfinished = 0, profiled = 0;

	for (size_t i = 0; verdict->kind == WHY_NONE && i < verdict->waits.count; i++) {
		const struct party *party = &verdict->waits.parties[i];

		if (party->stance == STANCE_WAITING)
			return;
		unfinished += party->process->state != PROCESS_EXITED;
		profiled += process_is_profiled(party->process);
		if (!has_died(party->process))
			continue;
		died++;
		first = !first || party->called_ns < first->called_ns ? party : first;
		last = !last || party->called_ns > last->called_ns ? party : last;
	}
	if (unfinished && !profiled) {
		verdict->kind = WHY_UNKNOWN;
		snprintf(verdict->summary, sizeof(verdict->summary),
			 "no call failed, and these results cannot show a hang; the rule "
			 "`* * * * track,profile` would, as does `lfi run` with no rule");
	} else if (verdict->kind == WHY_NONE && all_poll_in_vain(&verdict->waits)) {
		verdict->kind = WHY_UNKNOWN;
		snprintf(verdict->summary, sizeof(verdict->summary),
			 "all processes have polled in vain for over 1 s, with gaps; lfi cannot "
			 "tell whether they are at work between their polls");
	} else if (died > 1) {
		snprintf(verdict->summary, sizeof(verdict->summary),
			 "no call failed, and nobody had waited long when %s processes were ended; "
			 "%s was the first to stop calling libfabric, %s before the last",
			 as_count(died).text, process_label(first->process).text,
			 as_duration(last->called_ns - first->called_ns).text);
	}
}

/* The earliest, of the processes that died if they have any. NULL if there is none. */
static const struct process_finding *likeliest_finding(const struct job *job,
						       const struct process **owner)
{
	const struct process_finding *best = NULL;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		for (size_t j = 0; j < process->finding_count; j++) {
			const struct process_finding *finding = &process->findings[j];

			if (best && (COMPARE(!has_died(process), !has_died(*owner))
					     ?: COMPARE(finding->first.first_ns,
							best->first.first_ns)) >= 0)
				continue;
			best = finding;
			*owner = process;
		}
	}
	return best;
}

void verdict_weigh_findings(struct job_verdict *verdict, const struct job *job)
{
	const struct process *owner = NULL;
	const struct process_finding *finding = likeliest_finding(job, &owner);
	struct text summary = TEXT_IN(verdict->summary);

	if (!finding)
		return;
	/* An exit proves nothing: libraries that libfabric loads turn SIGSEGV into exit(1). */
	if (verdict->kind == WHY_NONE ||
	    (verdict->kind == WHY_UNKNOWN && !verdict->hangs && has_died(owner))) {
		verdict->kind = WHY_FAILURE;
		verdict->culprits[0] = owner;
		verdict->culprit_count = 1;
	} else {
		summary.length = strlen(verdict->summary);
		text_add(&summary, "; also, ");
	}
	text_add(&summary, process_label(owner).text);
	text_add(&summary, has_died(owner) ? " died after the finding " : " has the finding ");
	text_add(&summary, finding->check);
	text_add(&summary, ": ");
	text_add(&summary, finding->message);
	text_string(&summary);
}

void verdict_free(struct job_verdict *verdict)
{
	heap_free((void *)verdict->culprits);
	heap_free(verdict->waits.parties);
	heap_free(verdict->waits.needs);
	*verdict = (struct job_verdict){ 0 };
}

void verdict_print(struct page *page, const struct job_verdict *verdict)
{
	char lead[24];

	snprintf(lead, sizeof(lead), "%s: ", verdict_name(verdict->kind));
	page_paragraph(page, lead, "%s", verdict->summary);
	if (verdict->kind == WHY_NO_PROVIDER)
		no_provider_print(page, verdict);
	if (verdict->hangs)
		waits_print(page, &verdict->waits, verdict->summary);
}

void verdict_print_if_any(struct page *page)
{
	struct job_verdict verdict;

	page->out_of_memory |= !verdict_find(&verdict, page->job);
	if (verdict.hangs || verdict.kind == WHY_NO_PROVIDER || verdict.kind == WHY_DIED) {
		page_print(page, "\n");
		verdict_print(page, &verdict);
	}
	verdict_free(&verdict);
}

bool verdict_emit_as(struct emitter *out, const char *key, const struct job_verdict *verdict)
{
	int32_t last_rank = -1;

	out->open(out, key, CONTAINER_MAP);
	out->number(out, "format", VERDICT_FORMAT);
	out->string(out, "verdict", verdict_name(verdict->kind));
	out->open(out, "culprits", CONTAINER_LIST);
	for (size_t i = 0; i < verdict->culprit_count; i++) {
		if (verdict->culprits[i]->rank <= last_rank)
			continue;
		last_rank = verdict->culprits[i]->rank;
		out->number(out, NULL, (uint64_t)last_rank);
	}
	out->close(out, CONTAINER_LIST);
	out->string(out, "summary", verdict->summary);
	if (!waits_emit(out, &verdict->waits))
		return false;
	if (verdict->kind == WHY_NO_PROVIDER)
		no_provider_emit(out, verdict);
	out->close(out, CONTAINER_MAP);
	return true;
}

bool verdict_emit(struct emitter *out, const void *subject)
{
	return verdict_emit_as(out, NULL, subject);
}
