#include "output/verdict/no_provider.h"

#include <stdio.h>
#include <sys/param.h>

#include "output/emit_setup.h"
#include "output/spell.h"
#include "output/variables.h"

static bool can_be_replayed(const struct process *process)
{
	return !process->elsewhere && process->is_own_file;
}

bool no_provider_find(struct job_verdict *verdict, const struct job *job)
{
	struct text summary = TEXT_IN(verdict->summary);
	uint64_t latest_start = 0;

	for (size_t i = 0; i < job->process_count; i++)
		latest_start = MAX(latest_start, job->processes[i].opened_ns);
	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		/* A script that went on after it has only asked. */
		if (!setup_lacks_provider(&process->setup) ||
		    (process->rank < 0 && process->exited_ns && process->exited_ns < latest_start))
			continue;
		verdict->culprits[verdict->culprit_count++] = process;
		if (!verdict->asker ||
		    (can_be_replayed(process) && !can_be_replayed(verdict->asker)))
			verdict->asker = process;
	}
	if (!verdict->asker)
		return false;
	verdict->kind = WHY_NO_PROVIDER;
	text_add(&summary, "fi_getinfo found no provider (");
	text_add(&summary, spell_error(verdict->asker->setup.refusal.error).text);
	text_add(&summary, ") for ");
	text_add_processes(&summary, verdict->culprits, verdict->culprit_count);
	text_string(&summary);
	return true;
}

/* The name of hint or variable number @index, if it is to be given up; else empty. */
static struct spelling conceded_name(const struct job_verdict *verdict, size_t index)
{
	const struct replay *replay = verdict->replay;
	struct spelling name = { "" };

	if (index < HINT_FIELD_COUNT && replay->hints.gives_up[index]) {
		text_add(&TEXT_IN(name.text), hint_fields[index].name);
	} else if (index >= HINT_FIELD_COUNT && replay->unsets[index - HINT_FIELD_COUNT]) {
		const char *variable =
			verdict->asker->setup.library.variables[index - HINT_FIELD_COUNT];

		text_add_bytes(&TEXT_IN(name.text), variable, strcspn(variable, "="));
	}
	return name;
}

void no_provider_add_replay(struct job_verdict *verdict, const struct replay *replay)
{
	struct text summary = TEXT_IN(verdict->summary);
	size_t count = 0;

	verdict->replay = replay;
	summary.length = strlen(verdict->summary);
	for (size_t i = 0; i < HINT_FIELD_COUNT + MAX_VARIABLES; i++) {
		const struct spelling name = conceded_name(verdict, i);

		if (*name.text)
			text_add(&summary, count++ ? " and " : "; for a match, give up ");
		text_add(&summary, name.text);
	}
	if (*replay->obstacle) {
		text_add(&summary, "; lfi cannot replay the call, since ");
		text_add(&summary, replay->obstacle);
	} else if (!replay->hints.is_found) {
		text_add(&summary, "; it finds none here even without any hint or filter");
	} else if (!count) {
		text_add(&summary, "; the same call succeeds here and now, so the cause is not in "
				   "the hints or filters that lfi can replay");
	}
	text_string(&summary);
}

static void print_call(struct page *page, const struct process *asker)
{
	const struct process_refusal *refusal = &asker->setup.refusal;
	const struct process_library *library = &asker->setup.library;
	bool has_filter = false;

	page_paragraph(page, "  ",
		       "%s of %s asked libfabric %s for this%s%s:", process_label(asker).text,
		       asker->program, spell_number(HINT_VERSION, library->version).text,
		       refusal->parts & BIT(PART_INFO) ? "" : ", without hints",
		       refusal->count > 1 ? ", in the last of its failed calls" : "");
	for (size_t i = 0; i < refusal->hint_count; i++)
		page_paragraph(page, "    ", "%-29s %s", refusal->hints[i].field->name,
			       spell_hint(&refusal->hints[i]).text);
	for (size_t i = 0; i < library->variable_count; i++) {
		if (!variable_is_filter(library->variables[i]))
			continue;
		if (!has_filter)
			page_paragraph(page, "  ", "Filters in force:");
		has_filter = true;
		page_paragraph(page, "    ", "%s", library->variables[i]);
	}
	if (!has_filter)
		page_paragraph(page, "  ", "No filter, such as FI_PROVIDER, was in force.");
}

static void print_concession(struct page *page, const struct hint_field *field, uint64_t value)
{
	const char *advice = hint_is_mode(field->kind)	 ? "with "
			     : hint_is_bits(field->kind) ? "without "
							 : "unset; the provider has ";

	if (field->kind == HINT_STRING || field->kind == HINT_ADDRESS || !value)
		page_paragraph(page, "    ", "%-29s unset", field->name);
	else
		page_paragraph(page, "    ", "%-29s %s%s", field->name,
			       field->part == PART_REQUEST && field->kind == HINT_VERSION
				       ? "set to "
				       : advice,
			       spell_number(field->kind, value).text);
}

static void print_match(struct page *page, const struct job_verdict *verdict)
{
	const struct concessions *hints = &verdict->replay->hints;

	page_paragraph(page, "  ", "A replay gets %s, on domain %s", hints->provider,
		       hints->domain);
	for (size_t i = 0; i < HINT_FIELD_COUNT + MAX_VARIABLES; i++) {
		const struct spelling name = conceded_name(verdict, i);

		if (*name.text && i < HINT_FIELD_COUNT)
			print_concession(page, &hint_fields[i], hints->values[i]);
		else if (*name.text)
			page_paragraph(page, "    ", "%-29s unset", name.text);
	}
	if (!hints->is_fewest)
		page_paragraph(page, "  ", "The search was cut short, so fewer changes may do.");
}

void no_provider_print(struct page *page, const struct job_verdict *verdict)
{
	print_call(page, verdict->asker);
	if (!verdict->replay)
		page_paragraph(page, "  ", "`lfi why` finds the fewest of these to give up.");
	else if (verdict->replay->hints.is_found)
		print_match(page, verdict);
}

void no_provider_emit(struct emitter *out, const struct job_verdict *verdict)
{
	const struct replay *replay = verdict->replay;

	emit_refusal(out, &verdict->asker->setup);
	if (!replay)
		return;
	out->open(out, "replay", CONTAINER_MAP);
	emit_string_or_null(out, "obstacle", *replay->obstacle ? replay->obstacle : NULL);
	out->open(out, "give_up", CONTAINER_LIST);
	for (size_t i = 0; i < HINT_FIELD_COUNT + MAX_VARIABLES; i++)
		if (*conceded_name(verdict, i).text)
			out->string(out, NULL, conceded_name(verdict, i).text);
	out->close(out, CONTAINER_LIST);
	out->boolean(out, "fewest", replay->hints.is_found && replay->hints.is_fewest);
	emit_string_or_null(out, "provider",
			    replay->hints.is_found ? replay->hints.provider : NULL);
	emit_string_or_null(out, "domain", replay->hints.is_found ? replay->hints.domain : NULL);
	out->close(out, CONTAINER_MAP);
}
