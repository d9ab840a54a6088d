#include "cli/diff/steps.h"

#include "output/spell.h"
#include "output/text/who.h"
#include "output/variables.h"
#include "results/reader/set.h"

#define MAX_LISTED_VALUES 4

/* Another provider implies another domain and other modes. */
enum setting_kind {
	SETTING_PROVIDER,
	SETTING_DOMAIN,
	SETTING_MODES,
	SETTING_LIBRARY,
	SETTING_VARIABLE,
	SETTING_HOSTS,
};

/* One process has this value. The strings are those of fact_list's job. */
struct fact {
	enum setting_kind kind;
	const char *name;
	const char *value;
	enum side side;
	const struct process *process;
};

struct fact_list {
	struct comparison *comparison;
	struct job strings;
	struct fact *items;
	size_t count;
};

static void add_fact(struct fact_list *list, struct fact fact, enum setting_kind kind,
		     const char *name, const char *value)
{
	struct fact *added;

	fact.kind = kind;
	fact.name = job_string(&list->strings, name);
	fact.value = job_string(&list->strings, value);
	added = fact.name && fact.value ? ARRAY_APPEND(list->items, list->count) : NULL;
	list->comparison->out_of_memory |= !added;
	if (added)
		*added = fact;
}

/* The choice of a device may differ from rank to rank by nature, but not from run to run. */
static bool is_set_per_job(const char *variable)
{
	const struct process_library none = { 0 };
	const struct process_library one = { .variables = &variable, .variable_count = 1 };

	return !variable_missing_from(&none, &one) && !variable_is_filter(variable);
}

static void add_library(struct fact_list *list, struct fact fact)
{
	const struct process_library *library = &fact.process->setup.library;

	if (library->version)
		add_fact(list, fact, SETTING_LIBRARY, "libfabric",
			 spell_number(HINT_VERSION, library->version).text);
	for (size_t i = 0; i < library->variable_count; i++) {
		const char *variable = library->variables[i], *end = strchrnul(variable, '=');
		char buffer[256];
		struct text name = TEXT_IN(buffer);

		text_add_bytes(&name, variable, (size_t)(end - variable));
		if (!is_set_per_job(variable))
			add_fact(list, fact, SETTING_VARIABLE, text_string(&name), end + !!*end);
	}
}

static void add_domains(struct fact_list *list, struct fact fact)
{
	const struct process *process = fact.process;

	for (size_t i = 0; i < process->setup.domain_count; i++) {
		const struct process_domain *domain = &process->setup.domains[i];

		add_fact(list, fact, SETTING_PROVIDER, "provider", domain->provider);
		if (!*domain->name)
			continue;
		add_fact(list, fact, SETTING_DOMAIN, "domain (NIC)", domain->name);
		add_fact(list, fact, SETTING_MODES, "modes", spell_modes(domain).text);
	}
	/* An older file has no domains. */
	for (size_t i = 0; !process->setup.lineage.job_name && i < process->op_count; i++)
		if (*process->ops[i].channel.endpoint)
			add_fact(list, fact, SETTING_PROVIDER, "provider",
				 process->ops[i].channel.provider);
}

static void list_facts(struct fact_list *list, enum side side)
{
	const struct comparison *comparison = list->comparison;

	for (size_t i = 0; i < comparison->pair_count; i++) {
		const struct process_pair *pair = &comparison->pairs[i];
		const struct fact fact = { .side = side, .process = pair->processes[side] };

		if (!fact.process || (comparison->is_excerpt && !pair_is_whole(pair)))
			continue;
		add_domains(list, fact);
		add_library(list, fact);
		add_fact(list, fact, SETTING_HOSTS, "hosts", fact.process->host);
	}
}

static int by_setting(const void *left, const void *right)
{
	const struct fact *a = left, *b = right;

	return COMPARE(a->kind, b->kind) ?: strcmp(a->name, b->name);
}

static int by_side(const void *left, const void *right)
{
	const struct fact *a = left, *b = right;

	return by_setting(a, b) ?: COMPARE(a->side, b->side);
}

static int by_value(const void *left, const void *right)
{
	const struct fact *a = left, *b = right;

	return by_side(a, b) ?: strcmp(a->value, b->value);
}

/* Facts that are next to each other. */
struct fact_span {
	const struct fact *start;
	const struct fact *end;
};

/* Takes from @rest those that are like its first. */
static struct fact_span take_alike(struct fact_span *rest, compare_fn *compare)
{
	const struct fact *start = rest->start;

	while (rest->start < rest->end && !compare(start, rest->start))
		rest->start++;
	return (struct fact_span){ start, rest->start };
}

static bool is_empty(struct fact_span span)
{
	return span.start == span.end;
}

static size_t count_values(struct fact_span span)
{
	size_t count = 0;

	for (; !is_empty(span); take_alike(&span, by_value))
		count++;
	return count;
}

/* Which process has which is not compared, as ranks are placed anew in each run. */
static bool have_same_values(struct fact_span a, struct fact_span b)
{
	while (!is_empty(a) && !is_empty(b))
		if (take_alike(&a, by_value).start->value != take_alike(&b, by_value).start->value)
			return false;
	return is_empty(a) && is_empty(b);
}

static void add_owners(struct comparison *comparison, struct text *text, struct fact_span span)
{
	const struct process **owners = (const struct process **)comparison_allocate(
		comparison, (size_t)(span.end - span.start), sizeof(void *));
	size_t count = 0;

	for (const struct fact *fact = span.start; owners && fact < span.end; fact++)
		if (!count || owners[count - 1] != fact->process)
			owners[count++] = fact->process;
	if (count && count < comparison->runs[span.start->side].job->process_count) {
		text_add(text, " (");
		text_add(text, name_processes(owners, count).text);
		text_add(text, ")");
	}
	heap_free((void *)owners);
}

/* NULL for no value. */
static char *spell_values(struct comparison *comparison, struct fact_span span)
{
	char buffer[1024], *copy;
	struct text text = TEXT_IN(buffer);

	if (is_empty(span))
		return NULL;
	if (span.start->kind == SETTING_HOSTS) {
		text_add_decimal(&text, count_values(span));
		span.start = span.end;
	}
	for (size_t i = 0; i < MAX_LISTED_VALUES && !is_empty(span); i++) {
		const struct fact_span value = take_alike(&span, by_value);

		text_add(&text, i ? " and " : "");
		text_add(&text, *value.start->value ? value.start->value : "empty");
		add_owners(comparison, &text, value);
	}
	text_add(&text, is_empty(span) ? "" : " and more");
	copy = heap_copy(text_string(&text), text.length + 1);
	comparison->out_of_memory |= !copy;
	return copy;
}

static bool has_libraries(const struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++)
		if (job->processes[i].setup.library.path)
			return true;
	return false;
}

/* That a run lacks a value says something only of a variable. */
static bool differs(const struct comparison *comparison, enum setting_kind kind,
		    const struct fact_span spans[SIDE_COUNT])
{
	for_each_side(side)
		if (is_empty(spans[side]))
			return kind == SETTING_VARIABLE &&
			       has_libraries(comparison->runs[side].job);
	if (kind == SETTING_HOSTS)
		return count_values(spans[SIDE_A]) != count_values(spans[SIDE_B]);
	return !have_same_values(spans[SIDE_A], spans[SIDE_B]);
}

/* Returns whether it differs. One that @is_implied by another gets no sentence. */
static bool compare_setting(struct comparison *comparison, struct fact_span facts, bool is_implied)
{
	const struct fact *first = facts.start;
	struct fact_span spans[SIDE_COUNT] = { { first, first } };
	struct diff_setting *setting;

	if (first->side == SIDE_A)
		spans[SIDE_A] = take_alike(&facts, by_side);
	spans[SIDE_B] = facts;
	if (!differs(comparison, first->kind, spans))
		return false;
	setting = ARRAY_APPEND(comparison->settings, comparison->setting_count);
	if (setting)
		setting->name = heap_copy(first->name, strlen(first->name) + 1);
	comparison->out_of_memory |= !setting || !setting->name;
	if (!setting)
		return false;
	for_each_side(side)
		setting->values[side] = spell_values(comparison, spans[side]);
	if (!is_implied)
		add_change(
			comparison, (struct change){ .topic = TOPIC_SETTING, .side = SIDE_B },
			"%s%s %s %s in B, and %s in A",
			first->kind == SETTING_VARIABLE || first->kind == SETTING_LIBRARY ? ""
											  : "the ",
			first->name,
			first->kind == SETTING_MODES || first->kind == SETTING_HOSTS ? "are" : "is",
			setting->values[SIDE_B] ?: "not set", setting->values[SIDE_A] ?: "not set");
	return true;
}

void compare_settings(struct comparison *comparison)
{
	struct fact_list list = { .comparison = comparison };
	bool has_other_provider = false;

	for_each_side(side)
		list_facts(&list, side);
	array_sort(list.items, list.count, sizeof(*list.items), by_value);
	for (struct fact_span rest = { list.items, ARRAY_END(list.items, list.count) };
	     !is_empty(rest);) {
		const enum setting_kind kind = rest.start->kind;

		if (compare_setting(comparison, take_alike(&rest, by_setting),
				    has_other_provider && kind <= SETTING_MODES))
			has_other_provider |= kind == SETTING_PROVIDER;
	}
	heap_free(list.items);
	job_free(&list.strings);
}
