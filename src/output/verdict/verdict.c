#include "output/verdict/verdict.h"

#include <stdio.h>

#include "base/heap.h"
#include "output/failure_totals.h"
#include "output/verdict/no_provider.h"

#define VERDICT_FORMAT 1

const char *verdict_name(enum verdict_kind kind)
{
	static const char names[WHY_COUNT][16] = {
		[WHY_NONE] = "none",
		[WHY_NO_PROVIDER] = "no-provider",
		[WHY_FAILURE] = "failure",
	};

	return names[kind];
}

/* The earliest is likely the cause of the rest. */
static bool failure_find(struct job_verdict *verdict, const struct error_totals *errors)
{
	const struct error_total *first = errors->items;
	struct text summary = TEXT_IN(verdict->summary);

	if (!errors->count || !error_is_real_failure(first->earliest))
		return false;
	verdict->kind = WHY_FAILURE;
	verdict->culprits[verdict->culprit_count++] = first->earliest_in;
	text_add_failure(&summary, first);
	text_string(&summary);
	return true;
}

bool verdict_find(struct job_verdict *verdict, const struct job *job)
{
	struct error_totals errors;
	const bool has_errors = total_errors(job, &errors);

	*verdict = (struct job_verdict){
		.culprits = has_errors ? (const struct process **)heap_allocate(
						 job->process_count + 1, sizeof(void *))
				       : NULL
	};
	if (verdict->culprits && !no_provider_find(verdict, job) && !failure_find(verdict, &errors))
		snprintf(verdict->summary, sizeof(verdict->summary), "%s",
			 job->process_count ? "lfi found no cause of a failure in these results"
					    : "there are no result files to judge");
	error_totals_free(&errors);
	return verdict->culprits;
}

void verdict_free(struct job_verdict *verdict)
{
	heap_free((void *)verdict->culprits);
	*verdict = (struct job_verdict){ 0 };
}

void verdict_print(struct page *page, const struct job_verdict *verdict)
{
	char lead[24];

	snprintf(lead, sizeof(lead), "%s: ", verdict_name(verdict->kind));
	page_paragraph(page, lead, "%s", verdict->summary);
	if (verdict->kind == WHY_NO_PROVIDER)
		no_provider_print(page, verdict);
}

bool verdict_emit(struct emitter *out, const void *subject)
{
	const struct job_verdict *verdict = subject;
	int32_t last_rank = -1;

	out->open(out, NULL, CONTAINER_MAP);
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
	out->open(out, "waits", CONTAINER_LIST);
	out->close(out, CONTAINER_LIST);
	if (verdict->kind == WHY_NO_PROVIDER)
		no_provider_emit(out, verdict);
	out->close(out, CONTAINER_MAP);
	return true;
}
