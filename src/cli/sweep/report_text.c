/* The findings of a sweep as text. The worst come last, where a terminal leaves them in view. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/check.h"
#include "cli/sweep/describe.h"
#include "cli/sweep/report.h"
#include "output/unicode.h"
#include "output/warnings.h"

#define MAX_LISTED_RANGES 8

static void print_numbers(const struct finding *finding)
{
	const uint64_t *numbers = finding->numbers;
	size_t next = 0;

	for (int ranges = 0; next < finding->count && ranges < MAX_LISTED_RANGES; ranges++) {
		const uint64_t first = numbers[next++];

		while (next < finding->count && numbers[next] == numbers[next - 1] + 1)
			next++;
		printf("%s%" PRIu64, ranges ? ", " : "", first);
		if (numbers[next - 1] != first)
			printf("..%" PRIu64, numbers[next - 1]);
	}
	if (next < finding->count)
		printf(" and %zu more", finding->count - next);
}

static void print_site(const struct site *site)
{
	for (size_t i = 0; i == 0 || i < site->callers.count; i++) {
		char buffer[1024];
		struct text line = TEXT_IN(buffer);

		text_add(&line, i ? "    from " : "  ");
		if (i)
			text_add_caller(&line, &site->callers.list[i]);
		else
			text_add_site(&line, site);
		print_safely(text_string(&line));
		putchar('\n');
	}
}

static void print_diagnosis(const struct diagnosis *diagnosis)
{
	struct page page = { .stream = stdout,
			     .job = &diagnosis->job,
			     .options.utf8 = environment_is_utf8() };

	page_paragraph(&page, "  why: ", "%s: %s", verdict_name(diagnosis->verdict.kind),
		       diagnosis->verdict.summary);
}

static bool print_finding(const struct sweep *sweep, const struct finding *finding)
{
	const struct trial *trial = &finding->first;
	char *command;

	print_safely(outcome_label(trial).text);
	printf(" at call%s ", plural(finding->count, "s"));
	print_numbers(finding);
	putchar('\n');
	for (size_t i = 0; i < trial->site_count; i++)
		print_site(&trial->sites[i]);
	if (trial->outcome == OUTCOME_SURVIVED || trial->outcome == OUTCOME_UNDELIVERED)
		return true;
	print_output(&(struct page){ .stream = stdout }, trial);
	if (trial->ending.diagnosis)
		print_diagnosis(trial->ending.diagnosis);
	command = reproducing_command(sweep, finding, true);
	if (!command)
		return false;
	printf("  reproduce: %s\n", command);
	free(command);
	return true;
}

static void print_totals(const struct sweep *sweep)
{
	const uint64_t errors = sweep_count(sweep, OUTCOME_ERROR);
	const uint64_t crashes = sweep_count(sweep, OUTCOME_CRASH);
	const uint64_t hangs = sweep_count(sweep, OUTCOME_HANG);
	const uint64_t undelivered = sweep_count(sweep, OUTCOME_UNDELIVERED);

	printf("%" PRIu64 " run%s: %" PRIu64 " survived, %" PRIu64 " clean error%s, %" PRIu64
	       " crash%s, %" PRIu64 " hang%s",
	       sweep->runs, plural(sweep->runs, "s"), sweep_count(sweep, OUTCOME_SURVIVED), errors,
	       plural(errors, "s"), crashes, plural(crashes, "es"), hangs, plural(hangs, "s"));
	if (undelivered)
		printf(", %" PRIu64 " not delivered\n%s", undelivered,
		       sweep->corrupts
			       ? "a payload that is too short, or in device memory, is sent as it is"
			       : "a receive fails only when a message comes for it" HINT_MARK
					 UNDELIVERED_HINT);
	putchar('\n');
	if (sweep->end != SWEEP_COMPLETE)
		printf("%s cut the sweep short: the calls after number %" PRIu64
		       " were not tried\n",
		       sweep->end == SWEEP_CUT_SHORT	 ? "--max"
		       : sweep->end == SWEEP_INTERRUPTED ? "a signal"
							 : "an error",
		       sweep->runs);
}

bool sweep_report_text(const struct sweep *sweep)
{
	for (int outcome = OUTCOME_COUNT - 1; outcome >= 0; outcome--) {
		for (size_t i = 0; i < sweep->finding_count; i++) {
			if ((int)sweep->findings[i].first.outcome != outcome)
				continue;
			if (!print_finding(sweep, &sweep->findings[i]))
				return false;
			putchar('\n');
		}
	}
	print_totals(sweep);
	return true;
}
