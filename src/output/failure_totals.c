#include "output/failure_totals.h"

#include <rdma/fi_errno.h>

#include "base/heap.h"
#include "output/decode.h"
#include "output/text/who.h"
#include "results/reader/array.h"

static int compare_kinds(const void *left, const void *right)
{
	const struct error_total *a = left, *b = right;

	return compare_error_kinds(a->earliest, b->earliest);
}

static int urgency(const struct process_error *error)
{
	return error_is_real_failure(error) ? 0 : error->answer == ANSWER_FAILURE ? 1 : 2;
}

static int compare_urgency(const void *left, const void *right)
{
	const struct process_error *a = ((const struct error_total *)left)->earliest;
	const struct process_error *b = ((const struct error_total *)right)->earliest;

	return COMPARE(urgency(a), urgency(b)) ?: COMPARE(a->first.time_ns, b->first.time_ns);
}

static void fold_like(struct error_totals *totals)
{
	struct error_total *total = NULL;

	for (size_t i = 0; i < totals->count; i++) {
		const struct error_total part = totals->items[i];

		if (!total || compare_kinds(total, &part)) {
			total = total ? total + 1 : totals->items;
			*total = (struct error_total){ part.earliest, part.earliest_in,
						       .processes = &totals->processes[i] };
		}
		if (part.earliest->first.time_ns < total->earliest->first.time_ns) {
			total->earliest = part.earliest;
			total->earliest_in = part.earliest_in;
		}
		total->count += part.earliest->first.count;
		if (!total->process_count ||
		    total->processes[total->process_count - 1] != part.earliest_in)
			total->processes[total->process_count++] = part.earliest_in;
	}
	totals->count = total ? (size_t)(total - totals->items) + 1 : 0;
}

bool total_errors(const struct job *job, struct error_totals *totals)
{
	size_t count = 1;

	for (size_t i = 0; i < job->process_count; i++)
		count += job->processes[i].error_count;
	*totals = (struct error_totals){
		.items = heap_allocate(count, sizeof(*totals->items)),
		.processes = (const struct process **)heap_allocate(count, sizeof(void *)),
	};
	if (!totals->items || !totals->processes)
		return false;
	for (size_t i = 0; i < job->process_count; i++)
		for (size_t j = 0; j < job->processes[i].error_count; j++)
			totals->items[totals->count++] =
				(struct error_total){ .earliest = &job->processes[i].errors[j],
						      .earliest_in = &job->processes[i] };
	array_sort(totals->items, totals->count, sizeof(*totals->items), compare_kinds);
	fold_like(totals);
	array_sort(totals->items, totals->count, sizeof(*totals->items), compare_urgency);
	return true;
}

void error_totals_free(struct error_totals *totals)
{
	heap_free(totals->items);
	heap_free((void *)totals->processes);
}

struct details {
	struct text *text;
	const char *separator;
};

static void add_detail(struct details *details, const char *before, const char *value,
		       const char *after)
{
	text_add(details->text, details->separator);
	text_add(details->text, before);
	text_add(details->text, value);
	text_add(details->text, after);
	details->separator = ", ";
}

static void add_details(struct details *details, const struct process_error *error)
{
	const struct error_chunk *first = &error->first;
	const uint32_t traits = error->info ? error->info->traits : 0;

	if (first->flags & ERROR_HAS_TAG)
		add_detail(details, "tag ", as_hex(first->tag).text, "");
	if (first->flags & ERROR_HAS_POST) {
		add_detail(details, traits & (OP_RECV | OP_READ) ? "from " : "to ", "", "");
		text_add_remote(details->text, &error->peer,
				traits & OP_RECV ? "any peer" : "its peer");
		add_detail(details, traits & OP_RECV ? "a buffer of " : "",
			   as_plain(first->bytes).text, " bytes");
	} else if (traits & OP_POST) {
		add_detail(details, "peer and size not known without `track`", "", "");
	}
	if (!(first->flags & ERROR_HAS_ENTRY))
		return;
	if (first->length || first->overflow || first->error == FI_ETRUNC) {
		add_detail(details, "len ", as_plain(first->length).text, "");
		add_detail(details, "olen ", as_plain(first->overflow).text, "");
	}
	add_detail(details, "provider's code ", "", "");
	text_add_signed(details->text, first->provider_code);
}

static void add_what_failed(struct text *text, const struct process_error *error)
{
	const bool is_late = error->first.flags & ERROR_IS_LATE;

	if (!error->first.error) {
		text_add(text, "a post failed on a counter, which names no error,");
		return;
	}
	text_add(text, error->op);
	if (error->is_op_guessed)
		text_add(text, " (or a call like it)");
	text_add(text, is_late && error->info && !(error->info->traits & (OP_POST | OP_COLLECTIVE))
			       ? " gave "
			       : " failed with ");
	decode_error(text, (uint32_t)error->first.error);
	if (error->first.flags & ERROR_IS_INJECTED)
		text_add(text, " (injected)");
}

void text_add_failure(struct text *text, const struct error_total *total)
{
	const struct process_error *error = total->earliest;
	char buffer[64];
	struct text lead = TEXT_IN(buffer);

	add_what_failed(text, error);
	if (total->count > 1) {
		text_add(text, " ");
		text_add(text, as_count(total->count).text);
		text_add(text, " times");
		text_add(&lead, "; first");
	}
	text_add(text, " in ");
	text_add_processes(text, total->processes, total->process_count);
	if (total->process_count > 1) {
		text_add(&lead, " in ");
		text_add(&lead, process_label(total->earliest_in).text);
	}
	text_add(&lead, ": ");
	add_details(&(struct details){ text, text_string(&lead) }, error);
	if (error->first.error == FI_EAVAIL && !(error->first.flags & ERROR_IS_INJECTED))
		text_add(text, ": an error was waiting, and lfi did not see the program read it");
}
