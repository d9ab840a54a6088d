/* The input is a config of sections and one-line rules. */
#include "config.h"
#include "rules/prefilter.h"

static void check_prefilter(const struct config *config, struct span text, const char *program)
{
	const struct identity identity = identity_named(program);

	if (!prefilter_rules_out(text, program))
		return;
	for (size_t i = 0; i < config->rule_count; i++)
		REQUIRE(rule_rejects_process(&config->rules[i], &identity));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	static const char *const programs[] = {
		"osu_bw", "a", "Python3.11", "my app", "", "\u00e9"
	};
	struct config config;

	load_checked_file(&config, "fuzz.conf", bytes, length);
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
		check_prefilter(&config, (struct span){ (const char *)bytes, length }, programs[i]);
	config_free(&config);
	return 0;
}
