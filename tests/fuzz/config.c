#include "config.h"

struct identity identity_named(const char *program)
{
	return (struct identity){ program, "node1.cluster", "python3 train.py --steps 10", 1 };
}

static void check_printable(const char *messages)
{
	for (const char *at = messages; at && *at; at++)
		REQUIRE(*at == '\n' || ((unsigned char)*at >= ' ' && *at != '\x7f'));
}

static void check_rule(const struct rule *rule)
{
	REQUIRE(rule->name && rule->place && rule->actions);
	REQUIRE(rule->size.first <= rule->size.last && rule->peer.first <= rule->peer.last);
	REQUIRE(rule->when.first >= 1 && rule->when.first <= rule->when.last && rule->when_step);
	REQUIRE(rule->probability >= 0 && rule->probability <= 1);
	REQUIRE(rule->tuning.jitter_ns <= (rule->tuning.time_ns ?: rule->tuning.latency_ns));
	REQUIRE(rule->error > 0 && rule->signal > 0);
	REQUIRE(!rule->address_bit == !(rule->conditions & IF_ADDRESS));
}

static void compile(const struct config *config)
{
	static bool applies[MAX_RULES];
	static struct op_mask rule_ops[MAX_RULES];
	const struct identity identity = identity_named("osu_bw");
	struct selection selection;

	for (size_t i = 0; i < config->rule_count; i++)
		applies[i] = !rule_rejects_process(&config->rules[i], &identity);
	selection_compile(&selection, rule_ops, config, applies, "tcp;ofi_rxm", ENDPOINT_RDM);
	for (enum op op = 0; op < OP_COUNT; op++)
		REQUIRE(!op_mask_has(&selection.selected, op) ||
			op_mask_has(&selection.shimmed, op));
}

void load_checked(struct config *config, struct config_sources sources)
{
	sources.want_warnings = true;
	config_load(config, &sources);
	REQUIRE(!config->error_count == !config->errors);
	REQUIRE(!config->error_count || !config->rule_count);
	REQUIRE(config->rule_count <= MAX_RULES);
	check_printable(config->errors);
	check_printable(config->warnings);
	for (size_t i = 0; i < config->rule_count; i++)
		check_rule(&config->rules[i]);
	if (config->rule_count)
		compile(config);
}

void load_checked_file(struct config *config, const char *name, const uint8_t *bytes, size_t length)
{
	load_checked(config, (struct config_sources){ .file = name,
						      .contents = (const char *)bytes,
						      .contents_length = length });
}
