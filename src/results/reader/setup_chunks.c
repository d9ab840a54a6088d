#include "results/reader/setup_chunks.h"

#include <stdlib.h>
#include <string.h>

#include "results/hints.h"
#include "results/reader/array.h"

/* The string at *@offset of the tail, which moves past it. Empty if no whole one is left. */
static const char *take_string(const struct chunk_view *view, size_t *offset)
{
	const char *string = view->tail + *offset;
	const char *end = memchr(string, '\0', view->tail_size - *offset);

	if (!end)
		return "";
	*offset += (size_t)(end - string) + 1;
	return string;
}

const char *add_lineage(struct process_draft *draft, const struct chunk_view *view)
{
	struct process_lineage *lineage = &draft->process.setup.lineage;

	*lineage = (struct process_lineage){ job_string(draft->job, view->strings[0]),
					     view->lineage.flags, view->lineage.parent,
					     view->lineage.group };
	return lineage->job_name ? NULL : CAUSE_NO_MEMORY;
}

static int compare_variables(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *add_library(struct process_draft *draft, const struct chunk_view *view)
{
	struct process_library *library = &draft->process.setup.library;
	size_t offset = 0;

	if (library->path)
		return NULL;
	*library = (struct process_library){
		.path = job_string(draft->job, take_string(view, &offset)),
		.flags = view->library.flags,
		.version = view->library.version,
		.stamp = view->library.stamp,
	};
	for (size_t i = 0; i < MAX_VARIABLES; i++) {
		const char *variable = take_string(view, &offset), **added;

		/* `lfi why` sets them, so a file must not bring in any other variable. */
		if (strncmp(variable, "FI_", 3) != 0 || !strchr(variable, '='))
			continue;
		added = ARRAY_APPEND(library->variables, library->variable_count);
		if (added)
			*added = job_string(draft->job, variable);
		if (!added || !*added)
			return CAUSE_NO_MEMORY;
	}
	array_sort((void *)library->variables, library->variable_count, sizeof(char *),
		   compare_variables);
	return library->path ? NULL : CAUSE_NO_MEMORY;
}

static void add_endpoint_address(struct process_domain *domain, const char *address)
{
	if (!domain->has_endpoint_address)
		domain->address_count = 0;
	domain->has_endpoint_address = true;
	if (domain->address_count < MAX_DOMAIN_ADDRESSES)
		domain->addresses[domain->address_count++] = address;
}

const char *add_domain(struct process_draft *draft, const struct chunk_view *view)
{
	struct process_setup *setup = &draft->process.setup;
	const char *address = job_string(draft->job, view->strings[0]);
	struct process_domain *domain;

	if (!address)
		return CAUSE_NO_MEMORY;
	if (view->domain.index < setup->domain_count) {
		add_endpoint_address(&setup->domains[view->domain.index], address);
		return NULL;
	}
	if (view->domain.index > setup->domain_count || setup->domain_count == MAX_DOMAINS)
		return NULL;
	domain = ARRAY_APPEND(setup->domains, setup->domain_count);
	if (!domain)
		return CAUSE_NO_MEMORY;
	*domain = (struct process_domain){ .provider = job_string(draft->job, view->strings[1]),
					   .fabric = job_string(draft->job, view->strings[2]),
					   .name = job_string(draft->job, view->strings[3]),
					   .threading = view->domain.threading,
					   .mode = view->domain.mode,
					   .mr_mode = view->domain.mr_mode,
					   .addresses = { address },
					   .address_count = *address != '\0' };
	return domain->provider && domain->fabric && domain->name ? NULL : CAUSE_NO_MEMORY;
}

const char *add_refusal(struct process_draft *draft, const struct chunk_view *view)
{
	struct process_refusal *refusal = &draft->process.setup.refusal;
	bool is_taken[HINT_FIELD_COUNT] = { false };
	size_t offset = 0;

	if (refusal->count || !view->refusal.count)
		return NULL;
	*refusal = (struct process_refusal){ .count = view->refusal.count,
					     .error = view->refusal.error,
					     .flags = view->refusal.flags,
					     .parts = view->refusal.parts };
	for (const char *name = take_string(view, &offset); *name;
	     name = take_string(view, &offset)) {
		const struct hint_field *field = hint_field_named(name);
		const char *value = take_string(view, &offset);
		struct hint *hint;

		if (!field || is_taken[field - hint_fields]) {
			refusal->flags |= REFUSAL_CUT;
			continue;
		}
		is_taken[field - hint_fields] = true;
		hint = ARRAY_APPEND(refusal->hints, refusal->hint_count);
		if (hint)
			*hint = (struct hint){ field, job_string(draft->job, value),
					       strtoull(value, NULL, 10) };
		if (!hint || !hint->text)
			return CAUSE_NO_MEMORY;
	}
	return NULL;
}
