#include "rules/yaml_tree.h"

#include <stdlib.h>
#include <yaml.h>

#include "rules/source.h"

struct anchor {
	char *name;
	uint32_t node;
};

struct builder {
	struct load *load;
	struct tree *tree;
	uint32_t capacity;
	uint32_t open[YAML_MAX_DEPTH];
	size_t depth;
	struct anchor *anchors;
	size_t anchor_count;
};

static const char quote_hint[] = "in YAML, quote a value that starts with * or !, as in \"*\"";

static bool add_anchor(struct builder *builder, const char *name)
{
	struct load *load = builder->load;

	if (builder->anchor_count == YAML_MAX_ANCHORS) {
		load_error(load, "more anchors than the limit of %d", YAML_MAX_ANCHORS);
		return false;
	}
	if (!builder->anchors)
		builder->anchors = malloc(YAML_MAX_ANCHORS * sizeof(*builder->anchors));
	if (!builder->anchors)
		return load_check_memory(load, NULL);
	char *copy = load_copy(load, span_of(name));

	if (copy)
		builder->anchors[builder->anchor_count++] =
			(struct anchor){ copy, builder->tree->count };
	return copy;
}

static struct node *add_node(struct builder *builder, enum node_kind kind,
			     const yaml_char_t *anchor, const yaml_char_t *tag)
{
	struct load *load = builder->load;
	struct tree *tree = builder->tree;

	/* An unquoted !tcp is a tag, and would vanish. */
	if (tag && !span_starts_with(span_of((const char *)tag), span_of("tag:yaml.org,2002:"))) {
		const struct span shown = span_of((const char *)tag);

		load_error(load, "YAML reads " QUOTED " as a tag", SHOW(shown));
		load_hint(load, "%s", quote_hint);
		return NULL;
	}
	if (anchor && !add_anchor(builder, (const char *)anchor))
		return NULL;
	if (tree->count == builder->capacity) {
		const uint32_t capacity = builder->capacity ? 2 * builder->capacity : 64;
		struct node *nodes = realloc(tree->nodes, capacity * sizeof(*nodes));

		if (!load_check_memory(load, nodes))
			return NULL;
		tree->nodes = nodes;
		builder->capacity = capacity;
	}
	tree->nodes[tree->count] = (struct node){ .kind = kind, .line = load->line, .size = 1 };
	return &tree->nodes[tree->count++];
}

static bool add_text(struct builder *builder, const yaml_event_t *event)
{
	struct span text = { (const char *)event->data.scalar.value, event->data.scalar.length };
	const yaml_scalar_style_t style = event->data.scalar.style;
	struct node *node =
		add_node(builder, NODE_TEXT, event->data.scalar.anchor, event->data.scalar.tag);

	if (!node)
		return false;
	if (memchr(text.start, '\0', text.length)) {
		load_error(builder->load, "the value holds a NUL byte");
		return false;
	}
	if (style == YAML_PLAIN_SCALAR_STYLE && (span_is(text, "~") || span_is(text, "null")))
		text.length = 0;
	while (text.length && text.start[text.length - 1] == '\n')
		text.length--;
	node->text = load_copy(builder->load, text);
	return node->text;
}

static bool add_alias(struct builder *builder, const char *name)
{
	const struct span shown = span_of(name);

	for (size_t i = builder->anchor_count; i--;) {
		const uint32_t target = builder->anchors[i].node;

		if (strcmp(builder->anchors[i].name, name) != 0)
			continue;
		if (!builder->tree->nodes[target].size) {
			load_error(builder->load, "the alias " QUOTED " is inside its own anchor",
				   SHOW(shown));
			return false;
		}
		struct node *node = add_node(builder, NODE_ALIAS, NULL, NULL);

		if (node)
			node->target = target;
		return node;
	}
	load_error(builder->load, "the alias " QUOTED " has no anchor", SHOW(shown));
	load_hint(builder->load, "%s", quote_hint);
	return false;
}

static bool open_node(struct builder *builder, enum node_kind kind, const yaml_char_t *anchor,
		      const yaml_char_t *tag)
{
	if (builder->depth == YAML_MAX_DEPTH) {
		load_error(builder->load, "YAML nested deeper than the limit of %d",
			   YAML_MAX_DEPTH);
		return false;
	}
	builder->open[builder->depth++] = builder->tree->count;
	struct node *node = add_node(builder, kind, anchor, tag);

	if (node)
		node->size = 0;
	return node;
}

static void close_node(struct builder *builder)
{
	const uint32_t index = builder->open[--builder->depth];

	builder->tree->nodes[index].size = builder->tree->count - index;
}

static bool take_event(struct builder *builder, const yaml_event_t *event)
{
	builder->load->line = (uint32_t)event->start_mark.line + 1;
	switch (event->type) {
	case YAML_SCALAR_EVENT:
		return add_text(builder, event);
	case YAML_ALIAS_EVENT:
		return add_alias(builder, (const char *)event->data.alias.anchor);
	case YAML_SEQUENCE_START_EVENT:
		return open_node(builder, NODE_LIST, event->data.sequence_start.anchor,
				 event->data.sequence_start.tag);
	case YAML_MAPPING_START_EVENT:
		return open_node(builder, NODE_MAP, event->data.mapping_start.anchor,
				 event->data.mapping_start.tag);
	case YAML_SEQUENCE_END_EVENT:
	case YAML_MAPPING_END_EVENT:
		close_node(builder);
		return true;
	case YAML_DOCUMENT_START_EVENT:
		if (!builder->tree->count)
			return true;
		load_error(builder->load, "a second YAML document starts here");
		load_hint(builder->load, "put all rules in one 'rules' list");
		return false;
	default:
		return true;
	}
}

static void report_syntax(struct load *load, const yaml_parser_t *parser, const char *text)
{
	const char *context = parser->context ? parser->context : "";
	const char *line = text;

	if (!parser->problem) {
		load_check_memory(load, NULL);
		return;
	}
	load->line = (uint32_t)parser->problem_mark.line + 1;
	if (parser->error == YAML_READER_ERROR) {
		load->line = 1;
		for (size_t i = 0; i < parser->problem_offset && text[i]; i++)
			load->line += text[i] == '\n';
	}
	for (uint32_t i = 1; i < load->line && strchr(line, '\n'); i++)
		line = strchr(line, '\n') + 1;
	const struct span shown = { line, strcspn(line, "\n") };

	load_error(load, "bad YAML: %s%s%s", parser->problem, *context ? " " : "", context);
	if (parser->error == YAML_READER_ERROR)
		load_hint(load, "save the file as plain text in UTF-8");
	else if (span_has_any(shown, "\t"))
		load_hint(load, "YAML is indented with spaces, not tabs");
	else if (strstr(context, "alias") || strstr(context, "tag"))
		load_hint(load, "%s", quote_hint);
	else
		load_hint(load, "check the indentation, quotes and brackets up to this line");
}

static bool lines_fit(struct load *load, const char *text)
{
	for (struct span rest = span_of(text); rest.start;) {
		struct span line = span_split(&rest, "\n");

		load->line++;
		if (!line_fits(load, line.length))
			return false;
		/* libyaml compares each of these with all before it. */
		if (span_skip(&line, "%TAG")) {
			load_error(load, "a config has no use for %%TAG");
			return false;
		}
	}
	return true;
}

bool tree_parse(struct load *load, const char *text, struct tree *tree)
{
	struct builder builder = { .load = load, .tree = tree };
	yaml_parser_t parser;
	bool is_valid = true;

	*tree = (struct tree){ 0 };
	if (!lines_fit(load, text) ||
	    !load_check_memory(load, yaml_parser_initialize(&parser) ? &parser : NULL))
		return false;
	yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
	for (bool at_end = false; is_valid && !at_end;) {
		yaml_event_t event;

		if (!yaml_parser_parse(&parser, &event)) {
			report_syntax(load, &parser, text);
			is_valid = false;
			break;
		}
		is_valid = take_event(&builder, &event);
		at_end = event.type == YAML_STREAM_END_EVENT;
		yaml_event_delete(&event);
	}
	yaml_parser_delete(&parser);
	for (size_t i = 0; i < builder.anchor_count; i++)
		free(builder.anchors[i].name);
	free(builder.anchors);
	return is_valid;
}

void tree_free(struct tree *tree)
{
	for (uint32_t i = 0; i < tree->count; i++)
		free(tree->nodes[i].text);
	free(tree->nodes);
}
