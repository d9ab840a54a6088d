/* The report as YAML: the tree of the JSON report. */
#include <ctype.h>
#include <stdlib.h>
#include <yaml.h>

#include "output/emitter.h"
#include "output/report.h"
#include "output/text/units.h"
#include "output/unicode.h"

#define REPLACEMENT "\xef\xbf\xbd"

struct yaml {
	struct emitter emitter;
	yaml_emitter_t writer;
	yaml_event_t event;
	bool failed;
};

/* @made is what the function that filled yaml->event returned. */
static void put_event(struct yaml *yaml, int made)
{
	if (made && yaml->failed)
		yaml_event_delete(&yaml->event);
	else if (!made || !yaml_emitter_emit(&yaml->writer, &yaml->event))
		yaml->failed = true;
}

static void put_scalar(struct yaml *yaml, const char *value, bool quoted)
{
	put_event(yaml, yaml_scalar_event_initialize(&yaml->event, NULL, NULL,
						     (const yaml_char_t *)value, -1, true, true,
						     quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
							    : YAML_PLAIN_SCALAR_STYLE));
}

static struct yaml *start_value(struct emitter *emitter, const char *key)
{
	struct yaml *yaml = (struct yaml *)emitter;

	if (key)
		put_scalar(yaml, key, isdigit((unsigned char)*key));
	return yaml;
}

static void open_container(struct emitter *emitter, const char *key, enum container container)
{
	struct yaml *yaml = start_value(emitter, key);

	if (container == CONTAINER_MAP)
		put_event(yaml, yaml_mapping_start_event_initialize(&yaml->event, NULL, NULL, true,
								    YAML_BLOCK_MAPPING_STYLE));
	else
		put_event(yaml, yaml_sequence_start_event_initialize(&yaml->event, NULL, NULL, true,
								     YAML_BLOCK_SEQUENCE_STYLE));
}

static void close_container(struct emitter *emitter, enum container container)
{
	struct yaml *yaml = (struct yaml *)emitter;

	put_event(yaml, container == CONTAINER_MAP
				? yaml_mapping_end_event_initialize(&yaml->event)
				: yaml_sequence_end_event_initialize(&yaml->event));
}

/* Always quoted: parsers disagree on which plain words are numbers, dates or booleans. */
static void put_string(struct emitter *emitter, const char *key, const char *value)
{
	struct yaml *yaml = start_value(emitter, key);
	char *valid = malloc(strlen(value) * strlen(REPLACEMENT) + 1), *end = valid;

	if (!valid) {
		yaml->failed = true;
		return;
	}
	while (*value) {
		uint32_t code;
		const size_t length = utf8_decode(value, &code);

		end = length ? mempcpy(end, value, length) : stpcpy(end, REPLACEMENT);
		value += length ? length : 1;
	}
	*end = '\0';
	put_scalar(yaml, valid, true);
	free(valid);
}

static void put_number(struct emitter *emitter, const char *key, uint64_t value)
{
	put_scalar(start_value(emitter, key), as_plain(value).text, false);
}

static void put_boolean(struct emitter *emitter, const char *key, bool value)
{
	put_scalar(start_value(emitter, key), value ? "true" : "false", false);
}

static void put_null(struct emitter *emitter, const char *key)
{
	put_scalar(start_value(emitter, key), "null", false);
}

bool report_yaml(FILE *stream, const struct job *job, const struct report_options *options)
{
	struct yaml yaml = { .emitter = { open_container, close_container, put_string, put_number,
					  put_boolean, put_null } };

	(void)options;
	if (!yaml_emitter_initialize(&yaml.writer))
		return false;
	yaml_emitter_set_output_file(&yaml.writer, stream);
	yaml_emitter_set_width(&yaml.writer, -1);
	put_event(&yaml, yaml_stream_start_event_initialize(&yaml.event, YAML_UTF8_ENCODING));
	put_event(&yaml, yaml_document_start_event_initialize(&yaml.event, NULL, NULL, NULL, true));
	if (!emit_job(&yaml.emitter, job))
		yaml.failed = true;
	put_event(&yaml, yaml_document_end_event_initialize(&yaml.event, true));
	put_event(&yaml, yaml_stream_end_event_initialize(&yaml.event));
	yaml_emitter_delete(&yaml.writer);
	return !yaml.failed || ferror(stream);
}
