#include "intercept/applied.h"

#include <unistd.h>

struct applied_config process;

/* True the first time. */
static bool should_report_config(void)
{
	static bool said;

	return !__atomic_test_and_set(&said, __ATOMIC_RELAXED);
}

static void conclude_bad_config(void)
{
	if (process.config.settings.strict) {
		say("the config has errors and strict is set: ending %s",
		    program_invocation_short_name);
		_exit(EXIT_LFI_FAILED);
	}
	say("the config has errors, so no rule applies to %s", program_invocation_short_name);
}

void process_reject_config(const char *place, const char *cause)
{
	RELEASE(&process.is_active, false);
	if (!should_report_config())
		return;
	say("%s: error: %s", place, cause);
	conclude_bad_config();
}

void process_report_errors(void)
{
	const struct config *config = &process.config;

	if (!config->error_count || config->settings.disable || !should_report_config())
		return;
	if (config->errors)
		say_bytes(config->errors, strlen(config->errors));
	conclude_bad_config();
}
