/* Random configs, from a fixed seed, mean the same in all three spellings. */
#include <ctype.h>
#include <stdlib.h>

#include "support.h"

#define CONFIGS 3000
#define MOST_RULES 3
#define MOST_VALUES 8
#define COLUMNS 5

/* The first COLUMNS are the columns of a one-line rule. */
static const struct key {
	const char *name;
	const char *action; /* that the key belongs to; NULL for any */
	int percent;	    /* of the rules that could have it */
	bool is_list;
	const char *values[MOST_VALUES];
} keys[] = {
	/* clang-format off */
	{ "program", NULL, 40, true, { "osu_", "!osu_init", "osu_*,python3", "other,^o" } },
	{ "provider", NULL, 40, true, { "tcp;ofi_rxm", "shm,rxm", "!shm,!udp", "^tcp" } },
	{ "endpoint", NULL, 40, true, { "rdm", "FI_EP_MSG,dgram", "!msg" } },
	{ "ops", NULL, 100, true, { "data", "send,!fi_inject", "tagged.send,rma.write", "!cq",
				   "fi_tsend,fi_trecv,cq.read", "mr,mem", "tagged,cntr", "*" } },
	{ "action", NULL, 90, true, { "count,log", "delay", "fail-inject", "log,delay,fail", "drop",
				      "record,track", "hook", "ignore" } },
	{ "rank", NULL, 10, true, { "1", "0,4..7", "!2.." } },
	{ "host", NULL, 10, true, { "node*", "n[0-9],!n3" } },
	{ "cmdline", NULL, 10, false, { "*train.py --fast*", "* #1; *" } },
	{ "env", NULL, 10, false, { "ROLE=server*", "PATH=*" } },
	{ "size", NULL, 15, false, { "4k..", "..1.5M", "0x10" } },
	{ "tag", NULL, 15, false, { "7", "0x100/0xff00" } },
	{ "peer", NULL, 15, false, { "0", "2..5" } },
	{ "address", NULL, 15, true, { "10.0.0.7:*", "[::1]:*,!*:22" } },
	{ "when", NULL, 15, false, { "100", "3+", "3..9+2" } },
	{ "probability", NULL, 15, false, { "5%", "0.25" } },
	{ "seed", NULL, 5, false, { "010", "18446744073709551615" } },
	{ "times", NULL, 15, false, { "1", "1000" } },
	{ "after", NULL, 15, false, { "1.5s", "20 ms" } },
	{ "for", NULL, 15, false, { "2s", "500\u00b5s" } },
	{ "armed", NULL, 15, false, { "no", "ON", "false" } },
	{ "by", "count", 50, false, { "peer", "Peer" } },
	{ "to", "log", 50, false, { "stderr", "/a b/%r.log", "x#y.log" } },
	{ "time", "delay", 100, false, { "20us", "1ms" } },
	{ "jitter", "delay", 50, false, { "5us", "100ns" } },
	{ "via", "delay", 50, false, { "call", "COMPLETION" } },
	{ "error", "fail", 50, false, { "EAGAIN", "-FI_ETRUNC", "12" } },
	{ "completes", "drop", 50, false, { "yes", "No", "0" } },
	{ "plugin", "hook", 50, false, { "/bin/sh" } },
	/* clang-format on */
};

enum spelling {
	ONE_LINE,
	SECTION,
	YAML,
	SPELLINGS
};

static unsigned short seed[3] = { 1, 2, 3 };

static size_t below(size_t limit)
{
	return (size_t)nrand48(seed) % limit;
}

#define ONE_OF(...) \
	((const char *[]){ __VA_ARGS__ }[below(ARRAY_SIZE(((const char *[]){ __VA_ARGS__ })))])

static const char *choose_value(const struct key *key, const char *actions)
{
	size_t count = 1;

	if (below(100) >= (size_t)key->percent ||
	    (key->action && !(actions && strstr(actions, key->action))))
		return NULL;
	while (count < MOST_VALUES && key->values[count])
		count++;
	return key->values[below(count)];
}

static void add_key(struct text *text, const char *name)
{
	for (; *name; name++)
		text_add_bytes(text, below(8) ? name : &(char){ (char)toupper(*name) }, 1);
}

static void add_value(struct text *text, const char *value, const char *quote, const char *comma)
{
	text_add(text, quote);
	for (; *value; value++) {
		if (*value == ',')
			text_add(text, comma);
		else
			text_add_bytes(text, value, 1);
	}
	text_add(text, quote);
}

static void add_plain(struct text *text, const char *value)
{
	add_value(text, value, strchr(value, ' ') || !below(4) ? ONE_OF("'", "\"") : "",
		  ONE_OF(",", ", "));
}

static void end_line(struct text *text)
{
	text_add(text, ONE_OF("\n", "\r\n", " # note\n", " \n\n"));
}

static void add_to_line(struct text *text, size_t index, const char *value)
{
	if (index >= COLUMNS && !value)
		return;
	text_add(text, ONE_OF(" ", "\t", "  ", "\u00a0"));
	if (index >= COLUMNS) {
		add_key(text, keys[index].name);
		text_add(text, "=");
	}
	add_plain(text, value ? value : index == COLUMNS - 1 ? "count" : "*");
}

static void add_to_section(struct text *text, const struct key *key, const char *value)
{
	text_add(text, ONE_OF("", "\t", "  "));
	add_key(text, key->name);
	text_add(text, ONE_OF("=", " = ", "\t=\u00a0"));
	add_plain(text, value);
	end_line(text);
}

static void add_to_yaml(struct text *text, const struct key *key, const char *value)
{
	const bool as_list = key->is_list && below(2);
	const bool needs_quotes = as_list || strpbrk(value, "*!#");

	text_add(text, "  ");
	add_key(text, key->name);
	text_add(text, as_list ? ": [" : ": ");
	add_value(text, value, needs_quotes ? "'" : "", as_list ? "', '" : ",");
	text_add(text, as_list ? "]" : "");
	end_line(text);
}

static void add_random_rule(struct text texts[SPELLINGS], const char *name)
{
	const char *values[ARRAY_SIZE(keys)] = { 0 };

	add_value(&texts[SECTION], "[,]\n", "", name);
	add_value(&texts[YAML], "- name: ,\n", "", name);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		values[i] = choose_value(&keys[i], values[COLUMNS - 1]);
		add_to_line(&texts[ONE_LINE], i, values[i]);
		if (values[i]) {
			add_to_section(&texts[SECTION], &keys[i], values[i]);
			add_to_yaml(&texts[YAML], &keys[i], values[i]);
		}
	}
	add_value(&texts[ONE_LINE], " name=,", "", name);
	end_line(&texts[ONE_LINE]);
}

static bool same_text(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static bool same_rule(const struct rule *a, const struct rule *b)
{
#define SAME(member) (a->member == b->member)
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *name = keys[i].name;

		if (!same_text(rule_selector_text(a, name), rule_selector_text(b, name)))
			return false;
	}
	return !memcmp(&a->ops, &b->ops, sizeof(a->ops)) && same_text(a->name, b->name) &&
	       same_text(a->log_path, b->log_path) && same_text(a->plugin, b->plugin) &&
	       SAME(actions) && SAME(conditions) && SAME(size.first) && SAME(size.last) &&
	       SAME(peer.first) && SAME(peer.last) && SAME(tag) && SAME(tag_mask) &&
	       SAME(when.first) && SAME(when.last) && SAME(when_step) && SAME(probability) &&
	       SAME(seed) && SAME(times) && SAME(after_ns) && SAME(for_ns) && SAME(armed) &&
	       SAME(tuning.time_ns) && SAME(tuning.jitter_ns) && SAME(error) && SAME(via) &&
	       SAME(by_peer) && SAME(by_site) && SAME(completes);
}

static struct selection compiled(const struct config *config, const char *provider)
{
	const struct identity identity = { "osu_bw", "node1", "osu_bw train.py --fast", 1 };
	struct op_mask rule_ops[MOST_RULES];
	struct selection selection;
	bool applies[MOST_RULES] = { 0 };

	for (size_t i = 0; i < config->rule_count; i++)
		applies[i] = !rule_rejects_process(&config->rules[i], &identity);
	selection_compile(&selection, rule_ops, config, applies, provider, ENDPOINT_RDM);
	return selection;
}

static bool same_config(const struct config *a, const struct config *b)
{
	const char *provider = ONE_OF("shm", "tcp;ofi_rxm");
	const struct selection masks[] = { compiled(a, provider), compiled(b, provider) };

	if (a->rule_count != b->rule_count || a->error_count != b->error_count)
		return false;
	for (size_t i = 0; i < a->rule_count; i++) {
		if (!same_rule(&a->rules[i], &b->rules[i]))
			return false;
	}
	return !memcmp(&masks[0], &masks[1], sizeof(masks[0]));
}

/* Returns whether the config is valid. */
static bool check_random_config(void)
{
	static const char *const names[MOST_RULES] = { "first", "second", "third" };
	char buffers[SPELLINGS][4096];
	struct text texts[] = { TEXT_IN(buffers[0]), TEXT_IN(buffers[1]), TEXT_IN(buffers[2]) };

	text_add(&texts[YAML], "rules:\n");
	for (size_t i = below(MOST_RULES); i < MOST_RULES; i++)
		add_random_rule(texts, names[i]);
	struct config line = parse("f", text_string(&texts[ONE_LINE]));
	const bool is_valid = !line.error_count;

	for (enum spelling spelling = SECTION; spelling < SPELLINGS; spelling++) {
		const char *text = text_string(&texts[spelling]);
		struct config other = parse(spelling == YAML ? "f.yaml" : "f", text);

		if (!same_config(&line, &other))
			fail_msg("%s%s\ndiffers from\n%s%s", buffers[ONE_LINE],
				 line.errors ? line.errors : "", text,
				 other.errors ? other.errors : "");
		config_free(&other);
	}
	config_free(&line);
	return is_valid;
}

static void test_random_rules_have_the_same_masks_and_options_in_each_spelling(void **state)
{
	size_t valid = 0;

	(void)state;
	for (size_t i = 0; i < CONFIGS; i++)
		valid += check_random_config();
	assert_in_range(valid, CONFIGS / 2, CONFIGS - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			test_random_rules_have_the_same_masks_and_options_in_each_spelling),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
