#include "rules/config.h"

#include <search.h>
#include <stdlib.h>

#include "rules/default_file.h"
#include "rules/readers.h"
#include "rules/selectors.h"
#include "rules/settings.h"
#include "rules/source.h"
#include "rules/warnings.h"

#define DEFAULT_RING_BYTES (UINT64_C(16) << 20)

struct config_sources config_sources_from_environment(void)
{
	return (struct config_sources){
		.file = variable_value("LFI_CONFIG"),
		.lines = variable_value("LFI_RULES"),
		.lines_label = "LFI_RULES",
		.use_variables = true,
	};
}

const char *config_sources_file(const struct config_sources *sources)
{
	return sources->file || sources->lines ? sources->file : default_file();
}

static void free_rules(struct config *config)
{
	for (size_t i = 0; i < config->rule_count; i++) {
		struct rule *rule = &config->rules[i];

		for (size_t j = 0; rule->selectors && j < SELECTOR_COUNT; j++)
			free(rule->selectors->text[j]);
		free(rule->selectors);
		free(rule->name);
		free(rule->place);
		free(rule->keys);
		free(rule->log_path);
		free(rule->plugin);
	}
	free(config->rules);
	config->rules = NULL;
	config->rule_count = 0;
}

void config_free(struct config *config)
{
	free_rules(config);
	free(config->settings.output);
	free(config->errors);
	free(config->warnings);
	*config = (struct config){ 0 };
}

bool config_is_yaml(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && (span_is(span_of(dot), ".yaml") || span_is(span_of(dot), ".yml"));
}

static void begin_source(struct load *load, const char *file)
{
	load->file = file;
	load->file_is_path = false;
	load->line = 0;
	load->draft.line = 0;
}

static void end_source(struct load *load, size_t first_rule)
{
	if (load->want_warnings && !load->config->error_count)
		warn_of_shadowed_rules(load, first_rule);
}

static void load_file(struct load *load, const struct config_sources *sources)
{
	const struct span contents = { sources->contents, sources->contents_length };

	begin_source(load, config_sources_file(sources));
	if (!load->file)
		return;
	load->file_is_path = true;
	char *text = contents.start ? source_from_memory(load, contents)
				    : source_from_file(load, !sources->file);

	if (text && config_is_yaml(load->file))
		read_yaml(load, text);
	else if (text)
		read_ini(load, text);
	free(text);
	end_source(load, 0);
}

static void load_lines(struct load *load, const struct config_sources *sources)
{
	const size_t first_rule = load->config->rule_count;

	begin_source(load, sources->lines_label ? sources->lines_label : "rules");
	char *text = source_from_memory(load, span_of(sources->lines));

	read_rule_lines(load, text);
	free(text);
	end_source(load, first_rule);
}

static bool is_disabled(const struct config_sources *sources)
{
	const char *value = sources->use_variables ? variable_value("LFI_DISABLE") : NULL;
	bool disabled = false;

	return value && !parse_switch(span_of(value), &disabled) && disabled;
}

static void keep_name(void *name)
{
	(void)name;
}

void config_load(struct config *config, const struct config_sources *sources)
{
	struct load load = { .config = config, .want_warnings = sources->want_warnings };
	KEEP_ERRNO();

	*config = (struct config){ .settings = { .ring_bytes = DEFAULT_RING_BYTES,
						 .summary = true,
						 .disable = is_disabled(sources) } };
	if (config->settings.disable && !sources->want_warnings)
		return;
	load_file(&load, sources);
	if (sources->lines)
		load_lines(&load, sources);
	if (load.want_warnings && !config->error_count)
		warn_of_tracking_without_regions(&load);
	if (sources->use_variables)
		settings_read_variables(&load);
	if (config->settings.disable) {
		begin_source(&load, "LFI_DISABLE");
		load_warning(&load, "while this variable is set, no rule applies");
	}
	tdestroy(load.names, keep_name);
	load_finish_messages(&load);
	if (config->error_count)
		free_rules(config);
}
