#include "output/emit_setup.h"

#include "output/spell.h"
#include "output/variables.h"

static void emit_bits(struct emitter *out, const char *key, enum hint_kind kind, uint64_t bits)
{
	out->open(out, key, CONTAINER_LIST);
	for (; bits; bits &= bits - 1)
		out->string(out, NULL, spell_number(kind, bits & -bits).text);
	out->close(out, CONTAINER_LIST);
}

static void emit_domain(struct emitter *out, const struct process_domain *domain)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "provider", domain->provider);
	out->string(out, "fabric", domain->fabric);
	emit_string_or_null(out, "domain", *domain->name ? domain->name : NULL);
	out->open(out, "addresses", CONTAINER_LIST);
	for (size_t i = 0; i < domain->address_count; i++)
		out->string(out, NULL, domain->addresses[i]);
	out->close(out, CONTAINER_LIST);
	out->string(out, "threading", spell_number(HINT_THREADING, domain->threading).text);
	emit_bits(out, "mode", HINT_MODE, domain->mode);
	emit_bits(out, "mr_mode", HINT_MR_MODE, domain->mr_mode);
	out->close(out, CONTAINER_MAP);
}

static void emit_library(struct emitter *out, const struct process_library *library)
{
	if (!library->path) {
		out->null(out, "libfabric");
		return;
	}
	out->open(out, "libfabric", CONTAINER_MAP);
	emit_string_or_null(out, "version",
			    library->version ? spell_number(HINT_VERSION, library->version).text
					     : NULL);
	emit_string_or_null(out, "path", *library->path ? library->path : NULL);
	out->open(out, "variables", CONTAINER_LIST);
	for (size_t i = 0; i < library->variable_count; i++)
		out->string(out, NULL, library->variables[i]);
	out->close(out, CONTAINER_LIST);
	out->close(out, CONTAINER_MAP);
}

void emit_refusal(struct emitter *out, const struct process_setup *setup)
{
	const struct process_refusal *refusal = &setup->refusal;

	if (!setup_lacks_provider(setup)) {
		out->null(out, "no_provider");
		return;
	}
	out->open(out, "no_provider", CONTAINER_MAP);
	out->string(out, "error", spell_error(refusal->error).text);
	out->number(out, "calls", refusal->count);
	out->open(out, "hints", CONTAINER_MAP);
	for (size_t i = 0; i < refusal->hint_count; i++)
		out->string(out, refusal->hints[i].field->name,
			    spell_hint(&refusal->hints[i]).text);
	out->close(out, CONTAINER_MAP);
	out->open(out, "filters", CONTAINER_LIST);
	for (size_t i = 0; i < setup->library.variable_count; i++)
		if (variable_is_filter(setup->library.variables[i]))
			out->string(out, NULL, setup->library.variables[i]);
	out->close(out, CONTAINER_LIST);
	out->close(out, CONTAINER_MAP);
}

void emit_setup(struct emitter *out, const struct process_setup *setup)
{
	out->open(out, "domains", CONTAINER_LIST);
	for (size_t i = 0; i < setup->domain_count; i++)
		emit_domain(out, &setup->domains[i]);
	out->close(out, CONTAINER_LIST);
	emit_library(out, &setup->library);
	emit_refusal(out, setup);
}
