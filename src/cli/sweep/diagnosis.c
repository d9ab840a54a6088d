#include "cli/sweep/diagnosis.h"

#include <stdlib.h>

#include "cli/check.h"
#include "cli/gather.h"
#include "rules/selectors.h"

static void add_quoted(struct text *text, const char *value)
{
	const char *quote = strchr(value, '\'') ? "\"" : "'";

	text_add(text, quote);
	text_add(text, value);
	text_add(text, quote);
}

/* It takes the swept rule's programs on every rank and host, since the others wait too. */
void diagnosis_write_rule(char line[DIAGNOSIS_RULE_SIZE], const struct rule *swept)
{
	static const char *const columns[] = { "program", "provider", "endpoint" };
	static const char *const options[] = { "domain", "cmdline", "env" };
	struct text text = { .start = line, .capacity = DIAGNOSIS_RULE_SIZE - 1 };
	struct config config;

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		const char *value = rule_selector_text(swept, columns[i]);

		add_quoted(&text, value ? value : "*");
		text_add(&text, " ");
	}
	text_add(&text, "data,cq,cntr track,profile name=" DIAGNOSIS_RULE_NAME);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		const char *value = rule_selector_text(swept, options[i]);

		if (!value)
			continue;
		text_add(&text, " ");
		text_add(&text, options[i]);
		text_add(&text, "=");
		add_quoted(&text, value);
	}
	config_load(&config, &(struct config_sources){ .lines = text_string(&text) });
	if (config.rule_count != 1 || text.length == text.capacity ||
	    strcmp(swept->name, DIAGNOSIS_RULE_NAME) == 0)
		*line = '\0';
	config_free(&config);
}

/* Unlike `lfi why`, a sweep knows that the run hangs. */
static void admit_ignorance(struct job_verdict *verdict)
{
	verdict->kind = WHY_UNKNOWN;
	for (size_t i = 0; i < verdict->waits.count; i++)
		if (verdict->waits.parties[i].stance == STANCE_WAITING)
			return;
	snprintf(verdict->summary, sizeof(verdict->summary), "no process waits in libfabric");
}

struct diagnosis *diagnosis_make(const struct launch *launch)
{
	struct diagnosis *diagnosis = calloc(1, sizeof(*diagnosis));

	if (!diagnosis)
		return NULL;
	diagnosis->job.run_id = launch->run_id;
	gather_results(&diagnosis->job, &launch->output, 1);
	diagnosis->job.run_id = NULL;
	if (!verdict_find(&diagnosis->verdict, &diagnosis->job)) {
		diagnosis_free(diagnosis);
		return NULL;
	}
	if (diagnosis->verdict.kind == WHY_NONE)
		admit_ignorance(&diagnosis->verdict);
	return diagnosis;
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	if (!diagnosis)
		return;
	verdict_free(&diagnosis->verdict);
	job_free(&diagnosis->job);
	free(diagnosis);
}
