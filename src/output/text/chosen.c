/* What the processes chose: each domain and each libfabric once, with the processes that have it.
 */

#include "base/heap.h"
#include "output/spell.h"
#include "output/text/page.h"
#include "output/variables.h"

#define MAX_GROUPS 8
#define MAX_LISTED 2
#define MAX_LISTED_ALL 64

/* A process and one of its domains, or its library. */
struct choice {
	const struct process *process;
	const struct process_domain *domain;
};

/* The first few distinct strings of many. */
struct excerpt {
	const char *strings[MAX_LISTED_ALL];
	size_t count;
	bool has_more;
};

static void excerpt_add(const struct page *page, struct excerpt *excerpt, const char *string)
{
	for (size_t i = 0; i < excerpt->count; i++)
		if (excerpt->strings[i] == string)
			return;
	if (excerpt->count < (page->options.all ? MAX_LISTED_ALL : MAX_LISTED))
		excerpt->strings[excerpt->count++] = string;
	else
		excerpt->has_more = true;
}

static void add_list(struct text *text, const char *lead, const char *const *strings, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		text_add(text, i ? ", " : lead);
		text_add(text, strings[i]);
	}
}

static void add_excerpt(struct text *text, const char *lead, const struct excerpt *excerpt)
{
	add_list(text, lead, excerpt->strings, excerpt->count);
	text_add(text, excerpt->has_more ? " and more" : "");
}

static bool are_alike(const struct choice *a, const struct choice *b)
{
	const struct process_library *x = &a->process->setup.library;
	const struct process_library *y = &b->process->setup.library;

	if (!a->domain)
		return x->version == y->version && x->path == y->path &&
		       !variable_missing_from(x, y) && !variable_missing_from(y, x);
	return a->domain->provider == b->domain->provider && a->domain->name == b->domain->name &&
	       a->domain->threading == b->domain->threading && a->domain->mode == b->domain->mode &&
	       a->domain->mr_mode == b->domain->mr_mode;
}

struct choice_group {
	struct choice first;
	const struct process **processes;
	size_t process_count;
	struct excerpt fabrics;
	struct excerpt addresses;
};

/* Moves the choices that are like the group's first into it, and returns how many are left. */
static size_t take_alike(const struct page *page, struct choice_group *group,
			 struct choice *choices, size_t count)
{
	size_t left = 0;

	for (size_t i = 0; i < count; i++) {
		const struct choice choice = choices[i];

		if (!are_alike(&group->first, &choice)) {
			choices[left++] = choice;
			continue;
		}
		if (!group->process_count ||
		    group->processes[group->process_count - 1] != choice.process)
			group->processes[group->process_count++] = choice.process;
		if (choice.domain && *choice.domain->fabric)
			excerpt_add(page, &group->fabrics, choice.domain->fabric);
		for (size_t j = 0; choice.domain && j < choice.domain->address_count; j++)
			excerpt_add(page, &group->addresses, choice.domain->addresses[j]);
	}
	return left;
}

static bool has_equal_variables(const struct choice_group *group)
{
	const struct process_library *first = &group->first.process->setup.library;

	for (size_t i = 0; i < group->process_count; i++) {
		const struct process_library *other = &group->processes[i]->setup.library;

		if (other->variable_count != first->variable_count)
			return false;
		for (size_t j = 0; j < first->variable_count; j++)
			if (other->variables[j] != first->variables[j])
				return false;
	}
	return true;
}

static void print_library(struct page *page, const struct choice_group *group, const char *who)
{
	const struct process_library *library = &group->first.process->setup.library;
	const char *path = library->path ?: "";
	char buffer[4096];
	struct text line = TEXT_IN(buffer);

	page_paragraph(page, "  ", "libfabric %s%s%s%s",
		       library->version ? spell_number(HINT_VERSION, library->version).text
					: "of unknown version",
		       *path ? " from " : "", path, who);
	add_list(&line, "", library->variables, library->variable_count);
	if (line.length && !has_equal_variables(group)) {
		text_add(&line, " in ");
		text_add(&line, process_label(group->first.process).text);
		text_add(&line, "; some differ by process");
	}
	page_paragraph(page, "    ", "%s", text_string(&line));
}

static void print_domain(struct page *page, const struct choice_group *group, const char *who)
{
	const struct process_domain *domain = group->first.domain;
	char buffer[4096];
	struct text line = TEXT_IN(buffer);

	add_excerpt(&line, ", fabric ", &group->fabrics);
	add_excerpt(&line, ", at ", &group->addresses);
	page_paragraph(page, "  ", "%s%s%s%s%s", domain->provider,
		       *domain->name ? " on domain " : "", domain->name, text_string(&line), who);
	page_paragraph(page, "    ", "%s",
		       *domain->name ? spell_modes(domain).text
				     : "its domains are not seen, since no rule selects its calls");
}

static void print_group(struct page *page, const struct choice_group *group)
{
	char buffer[256];
	struct text who = TEXT_IN(buffer);

	if (group->process_count < page->job->process_count) {
		text_add(&who, ", in ");
		text_add_processes(&who, group->processes, group->process_count);
	}
	(group->first.domain ? print_domain : print_library)(page, group, text_string(&who));
}

static void print_groups(struct page *page, struct choice *choices, size_t count)
{
	const struct process **processes =
		(const struct process **)page_allocate(page, count, sizeof(void *));

	for (size_t i = 0; processes && count && (i < MAX_GROUPS || page->options.all); i++) {
		struct choice_group group = { .first = choices[0], .processes = processes };

		count = take_alike(page, &group, choices, count);
		print_group(page, &group);
	}
	if (count)
		page_paragraph(page, "  ", "and others; `lfi report --all` lists them");
	heap_free((void *)processes);
}

void print_chosen(struct page *page)
{
	const struct job *job = page->job;
	size_t room = job->process_count, domains = 0, libraries = 0;
	struct choice *choices;

	for (size_t i = 0; i < job->process_count; i++)
		room += job->processes[i].setup.domain_count;
	choices = page_allocate(page, room, sizeof(*choices));
	if (!choices)
		return;
	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		if (process->setup.library.path)
			choices[libraries++] = (struct choice){ process, NULL };
		for (size_t j = 0; j < process->setup.domain_count; j++)
			choices[job->process_count + domains++] =
				(struct choice){ process, &process->setup.domains[j] };
	}
	if (domains || libraries)
		page_heading(page, "What was chosen");
	print_groups(page, choices + job->process_count, domains);
	print_groups(page, choices, libraries);
	heap_free(choices);
}
