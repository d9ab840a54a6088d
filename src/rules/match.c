#include "rules/match.h"

#include "actions/list.h"
#include "rules/op_names.h"
#include "rules/selectors.h"

bool config_picks_ranks(const struct config *config, const bool *applies)
{
	for (size_t i = 0; applies && i < config->rule_count; i++) {
		const struct selectors *selectors = config->rules[i].selectors;

		if (applies[i] && !selectors->text[SELECTOR_RANK] &&
		    !selectors->text[SELECTOR_HOST])
			return false;
	}
	return true;
}

bool config_needs_cmdline(const struct config *config)
{
	for (size_t i = 0; i < config->rule_count; i++) {
		if (config->rules[i].selectors->text[SELECTOR_CMDLINE])
			return true;
	}
	return false;
}

struct op_mask with_all_cq_reads(const struct op_mask *selected)
{
	struct op_mask reads = { 0 };
	bool has_read = false;

	for_each_op(op) {
		if (op_infos[op].traits & OP_CQ_READ) {
			op_mask_add(&reads, op);
			has_read |= op_mask_has(selected, op);
		}
	}
	op_mask_add_all(&reads, selected);
	return has_read ? reads : *selected;
}

bool has_op_of_small_objects(const struct op_mask *selected)
{
	for_each_op(op) {
		const enum table table = op_infos[op].table;

		if (op_mask_has(selected, op) && (table == TABLE_fid || table == TABLE_av_set ||
						  table == TABLE_wait || table == TABLE_poll))
			return true;
	}
	return false;
}

static bool share_a_group(const struct op_info *a, const struct op_info *b)
{
	return a->family == b->family && !((a->traits ^ b->traits) & OP_POST);
}

/* Only its post tells a completion's peer, and so its place among those that lfi holds. */
static void add_directions(struct op_mask *followed, const struct op_mask *altered)
{
	for_each_op(op) {
		if (!op_mask_has(altered, op))
			continue;
		for_each_op(other) {
			if (!((op_infos[op].traits ^ op_infos[other].traits) & OP_RECV))
				op_mask_add(followed, other);
		}
	}
}

static void follow_groups(struct selection *selection, const struct op_mask *asked)
{
	selection->followed = selection->altered;
	for_each_op(op) {
		if (!op_mask_has(&selection->altered, op) &&
		    !(op_mask_has(asked, op) && op_completes(op)))
			continue;
		for_each_op(other) {
			if (share_a_group(&op_infos[op], &op_infos[other]) && op_completes(other))
				op_mask_add(&selection->followed, other);
		}
	}
}

/* The providers that run on any machine send each post at once. */
static bool heeds_more(const char *provider)
{
	static const char prompt[][8] = { "tcp", "net", "udp", "shm", "sockets" };
	struct span name = span_of(provider);
	const struct span core = span_split(&name, ";");

	for (size_t i = 0; i < ARRAY_SIZE(prompt); i++) {
		if (span_is(core, prompt[i]))
			return false;
	}
	return true;
}

static void choose_unbatched(struct selection *selection, const char *provider)
{
	uint32_t skipped = 0;

	for_each_op(op) {
		if (op_mask_has(&selection->withheld, op))
			skipped |= op_infos[op].traits & OP_RECV   ? OP_RECV
				   : op_infos[op].traits & OP_POST ? OP_POST & ~OP_RECV
								   : 0;
	}
	for_each_op(op) {
		if ((op_infos[op].traits & skipped) && op_has_field(op, FIELD_post_flags) &&
		    heeds_more(provider))
			op_mask_add(&selection->unbatched, op);
	}
}

static void add_if(bool is_wanted, struct op_mask *mask, const struct op_mask *more)
{
	if (is_wanted)
		op_mask_add_all(mask, more);
}

void selection_compile(struct selection *selection, struct op_mask *rule_ops,
		       const struct config *config, const bool *applies, const char *provider,
		       enum endpoint_type type)
{
	const struct op_mask memory = ops_named(span_of("mem"));
	struct op_mask ignored = { 0 }, followed = { 0 };

	*selection = (struct selection){ 0 };
	for (size_t i = 0; i < config->rule_count; i++) {
		const struct rule *rule = &config->rules[i];
		uint32_t needs;

		rule_ops[i] = (struct op_mask){ 0 };
		if (!applies[i] || rule_rejects_provider(rule, provider) ||
		    rule_rejects_endpoint(rule, type))
			continue;
		rule_ops[i] = rule->ops;
		op_mask_remove_all(&rule_ops[i], &ignored);
		if (*provider || type != ENDPOINT_NONE)
			op_mask_remove_all(&rule_ops[i], &memory);
		for (enum action_id action = 0; action < ACTION_ID_COUNT; action++) {
			if ((rule->actions & BIT(action)))
				op_mask_add_all(&selection->by_action[action], &rule_ops[i]);
		}
		needs = rule_needs(rule).flags;
		add_if(needs & NEED_SHIMS, &selection->selected, &rule_ops[i]);
		add_if(needs & NEED_HOOKS, &selection->hookable, &rule_ops[i]);
		add_if(needs & NEED_ALTERING, &selection->altered, &rule_ops[i]);
		add_if(needs & NEED_WITHHOLDING, &selection->withheld, &rule_ops[i]);
		add_if(needs & NEED_FOLLOWING, &followed, &rule_ops[i]);
		add_if((needs & NEED_HIDING) && !rule->conditions, &ignored, &rule->ops);
	}
	add_directions(&followed, &selection->altered);
	follow_groups(selection, &followed);
	choose_unbatched(selection, provider);
	selection->shimmed = with_all_cq_reads(&selection->selected);
	op_mask_add_all(&selection->shimmed, &selection->followed);
	op_mask_add_all(&selection->shimmed, &selection->unbatched);
}
