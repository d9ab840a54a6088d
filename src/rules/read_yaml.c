/* YAML: a map of settings, and `rules`, a list of maps and one-line rules. */
#include <stdlib.h>

#include "rules/draft.h"
#include "rules/keys.h"
#include "rules/readers.h"
#include "rules/settings.h"
#include "rules/source.h"
#include "rules/yaml_tree.h"

/* Each visit to a node costs one, and the length of its text. */
#define MAX_EXPANDED_BYTES (4 * CONFIG_MAX_BYTES)

struct walk {
	struct load *load;
	struct tree tree;
	size_t expanded;
};

static const struct node *next(const struct node *node)
{
	return node + node->size;
}

/* Follows an alias, and points messages at where @node stands. */
static const struct node *visit(struct walk *walk, const struct node *node)
{
	struct load *load = walk->load;

	load->line = node->line;
	if (node->kind == NODE_ALIAS)
		node = &walk->tree.nodes[node->target];
	walk->expanded += 1 + (node->text ? strlen(node->text) : 0);
	if (walk->expanded > MAX_EXPANDED_BYTES && !load->stopped) {
		load_error(load, "aliases expand the config past the limit of 4 MiB");
		load->stopped = true;
	}
	return node;
}

static bool has_more(const struct walk *walk, const struct node *parent, const struct node *child)
{
	return child < next(parent) && !walk->load->stopped;
}

/* NULL, after an error, for a list or a map. */
static const char *visit_text(struct walk *walk, const struct node *node, const char *what)
{
	node = visit(walk, node);
	if (node->kind != NODE_TEXT) {
		load_error(walk->load, "%.*s must be one value, not a %s", SHOWN_LENGTH, what,
			   node->kind == NODE_LIST ? "list" : "map");
		load_hint(walk->load, "quote a value that has [, { or ': ' in it");
	}
	return node->text;
}

static void set_from_list(struct walk *walk, const struct key *key, const struct node *list)
{
	/* One byte past the limit, so that a list that is too long is not cut to fit. */
	char buffer[CONFIG_MAX_LINE + 2];
	struct text joined = TEXT_IN(buffer);
	const uint32_t line = walk->load->line;

	for (const struct node *item = list + 1; has_more(walk, list, item); item = next(item)) {
		const char *text = visit_text(walk, item, "an item of a list");

		if (!text)
			return;
		text_add(&joined, item == list + 1 ? "" : ",");
		text_add(&joined, text);
	}
	walk->load->line = line;
	draft_set(walk->load, span_of(key->name), span_of(text_string(&joined)));
}

/* Passes over the keys in @overridden. */
static void set_key(struct walk *walk, const char *name, const struct node *value,
		    uint64_t overridden)
{
	const struct key *key = key_named(span_of(name));
	const uint32_t line = walk->load->line;

	if (key && (overridden & BIT(key - keys)))
		return;
	const struct node *target = visit(walk, value);

	if (key && key->is_list && target->kind == NODE_LIST) {
		walk->load->line = line;
		set_from_list(walk, key, target);
		return;
	}
	const char *text = key && !target->text ? visit_text(walk, value, name) : target->text;

	walk->load->line = line;
	if (text || !key)
		draft_set(walk->load, span_of(name), span_of(text ? text : ""));
}

/* A map's own keys beat those that it merges with <<, wherever that stands. */
/* NOLINTNEXTLINE(misc-no-recursion): at most YAML_MAX_DEPTH deep */
static void set_keys(struct walk *walk, const struct node *map, size_t depth)
{
	const uint64_t overridden = walk->load->draft.given;
	const struct node *merged = NULL;

	if (depth == YAML_MAX_DEPTH) {
		load_error(walk->load, "merges nested deeper than the limit of %d", YAML_MAX_DEPTH);
		return;
	}
	if (map->kind == NODE_TEXT) {
		load_error(walk->load, "<< takes a map, or a list of maps");
		return;
	}
	for (const struct node *child = map + 1; has_more(walk, map, child); child = next(child)) {
		if (map->kind == NODE_LIST) {
			set_keys(walk, visit(walk, child), depth + 1);
			continue;
		}
		const char *name = visit_text(walk, child, "a key");

		child = next(child);
		if (name && strcmp(name, "<<") != 0)
			set_key(walk, name, child, overridden);
		else if (name &&
			 may_assign(walk->load, name, span_of(name), merged ? merged->line : 0))
			merged = child;
	}
	if (merged)
		set_keys(walk, visit(walk, merged), depth + 1);
}

static void read_text_rule(struct load *load, const char *text)
{
	const struct span line = span_trim(span_of(text));

	if (!line.length || span_has_any(line, "\n")) {
		load_error(load,
			   line.length ? "the rule has a line break in it" : "the rule is empty");
		load_hint(load, "each item of 'rules' is one map or one line");
		return;
	}
	char *copy = line_fits(load, line.length) ? load_copy(load, line) : NULL;

	if (copy)
		read_rule_line(load, copy);
	free(copy);
}

static void read_rule(struct walk *walk, const struct node *rule)
{
	if (rule->kind == NODE_TEXT) {
		read_text_rule(walk->load, rule->text);
	} else if (rule->kind == NODE_LIST || rule->size == 1) {
		load_error(walk->load,
			   rule->size == 1 ? "the rule is empty" : "the rule is a list");
		load_hint(walk->load, "write a map such as {ops: data}, or \"* * * data count\"");
	} else if (draft_begin(walk->load)) {
		set_keys(walk, rule, 0);
		draft_end(walk->load);
	}
}

static bool is_null(const struct node *node)
{
	return node->text && !node->text[0];
}

static void read_rules(struct walk *walk, const struct node *list)
{
	if (list->kind != NODE_LIST && !is_null(list)) {
		load_error(walk->load, "'rules' must be a list");
		load_hint(walk->load, "start each rule with '- '");
		return;
	}
	for (const struct node *rule = list + 1; has_more(walk, list, rule); rule = next(rule))
		read_rule(walk, visit(walk, rule));
}

static void read_setting(struct walk *walk, struct span name, const struct node *value)
{
	struct suggestion nearest = { .word = name };
	const char *text = "";

	suggest(&nearest, "rules");
	if (is_setting(name)) {
		text = visit_text(walk, value, name.start);
	} else if (nearest.best[0]) {
		load_error(walk->load, "unknown key " QUOTED, SHOW(name));
		load_hint_nearest(walk->load, &nearest, "");
		return;
	}
	if (text)
		setting_set(walk->load, name, span_of(text));
}

static void read_document(struct walk *walk, const struct node *top)
{
	uint32_t rules_line = 0;

	if (top->kind != NODE_MAP && !is_null(top)) {
		load_error(walk->load, "the top level of a YAML config must be a map");
		load_hint(walk->load, "put the rules in a list under 'rules:'");
		return;
	}
	for (const struct node *key = top + 1; has_more(walk, top, key); key = next(next(key))) {
		const char *text = visit_text(walk, key, "a key");
		struct span name = span_of(text ? text : "");

		/* As in Compose files, x-NAME is a place for anchors. */
		if (!text || span_skip(&name, "x-"))
			continue;
		if (!span_is(name, "rules")) {
			read_setting(walk, name, next(key));
		} else if (may_assign(walk->load, "rules", name, rules_line)) {
			rules_line = key->line;
			read_rules(walk, visit(walk, next(key)));
		}
	}
}

void read_yaml(struct load *load, const char *text)
{
	struct walk walk = { .load = load };

	if (tree_parse(load, text, &walk.tree) && walk.tree.count)
		read_document(&walk, visit(&walk, walk.tree.nodes));
	tree_free(&walk.tree);
}
