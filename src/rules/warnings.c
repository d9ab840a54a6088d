#include "rules/warnings.h"

#include "actions/list.h"
#include "rules/selectors.h"

/* Rules are compared in pairs, so the search ends after this many steps. */
#define MAX_SHADOW_STEPS 50000000

void warn_of_unknown_provider(struct load *load, struct span layer)
{
	static const char known[][12] = {
		"tcp", "shm", "verbs", "efa",	"cxi",	 "sockets", "udp",   "rxm",	"rxd",
		"opx", "psm", "psm2",  "psm3",	"psmx2", "psmx3",   "net",   "sm2",	"lnx",
		"lpp", "ucx", "mlx",   "usnic", "gni",	 "bgq",	    "mrail", "rstream", "coll",
	};
	struct suggestion nearest = { .word = layer_name(layer) };

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (span_is(nearest.word, known[i]))
			return;
	}
	if (!load_warning(load, "unknown provider " QUOTED, SHOW(layer)))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		suggest(&nearest, known[i]);
	load_hint_nearest(load, &nearest, "'fi_info -l' lists the providers of this host");
}

/* Whether @outer's selector surely takes all that @inner's does. */
static bool selector_covers(const struct rule *outer, const struct rule *inner,
			    enum selector selector, size_t *steps)
{
	const char *outer_text = outer->selectors->text[selector];
	const char *inner_text = inner->selectors->text[selector];
	bool has_includes = false;
	struct list_item item;

	if (!outer_text || !inner_text)
		return !outer_text;
	const size_t outer_length = strlen(outer_text);

	*steps += outer_length;
	if (!strcmp(outer_text, inner_text))
		return true;
	/* An exclusion may take back part of what an item names; so may one glob of another. */
	if (selector >= SELECTOR_HOST || (strchr(outer_text, '!') && selector != SELECTOR_ENDPOINT))
		return false;
	for (struct span rest = span_of(inner_text); list_next(&rest, &item);) {
		*steps += outer_length;
		if (!item.is_excluded && !selector_takes(outer, selector, item.text))
			return false;
		has_includes |= !item.is_excluded && !span_is(item.text, "*");
	}
	return has_includes;
}

static bool hides_ops_of(const struct rule *earlier, const struct rule *rule, size_t *steps)
{
	if (!rule_has_need(earlier, NEED_HIDING) || earlier->conditions)
		return false;
	for (enum selector selector = 0; selector < SELECTOR_COUNT; selector++) {
		if (!selector_covers(earlier, rule, selector, steps))
			return false;
	}
	return true;
}

void warn_of_shadowed_rules(struct load *load, size_t first)
{
	const struct rule *rules = load->config->rules;
	size_t steps = 0;

	for (size_t i = first; i < load->config->rule_count; i++) {
		struct op_mask left = rules[i].ops;

		for (size_t j = 0; j < i && ++steps < MAX_SHADOW_STEPS; j++) {
			if (!hides_ops_of(&rules[j], &rules[i], &steps))
				continue;
			op_mask_remove_all(&left, &rules[j].ops);
			if (!op_mask_is_empty(&left))
				continue;
			load->line = rules[i].selectors->line;
			load_warning(load,
				     "this rule never applies: the ignore rule at %s shadows it",
				     rules[j].place);
			load_hint(load, "rules apply in order, so put this one first");
			break;
		}
	}
}

static const struct rule *first_to_track(const struct config *config, enum family family)
{
	for (size_t i = 0; i < config->rule_count; i++) {
		const struct rule *rule = &config->rules[i];

		for (enum op op = 0; rule_has_need(rule, NEED_UNMAPS) &&
				     !rule_has_need(rule, NEED_CHECKS) && op < OP_COUNT;
		     op++) {
			if (op_infos[op].family == family && op_mask_has(&rule->ops, op))
				return rule;
		}
	}
	return NULL;
}

void warn_of_tracking_without_regions(struct load *load)
{
	const struct rule *rule = first_to_track(load->config, FAMILY_mem);

	if (!rule || first_to_track(load->config, FAMILY_mr))
		return;
	load->file = rule->place;
	load->line = 0;
	load_warning(load, "tracking mem finds nothing, as no rule tracks registrations");
	load_hint(load, "write 'mr,mem' as the ops");
}
