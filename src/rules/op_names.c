#include "rules/op_names.h"

#include "base/text.h"

#define FAMILIES_ALL (BIT(FAMILY_setup + 1) - 1)
#define FAMILIES_DATA (BIT(FAMILY_collective + 1) - 1)
#define FAMILIES_TWO_SIDED (BIT(FAMILY_msg) | BIT(FAMILY_tagged))

/* The ops of some families that are in one group, or in any if that is "". */
struct op_set {
	char name[8];
	char group[8];
	uint32_t families;
};

static const struct op_set sets[] = {
	{ "send", "send", FAMILIES_TWO_SIDED }, { "recv", "recv", FAMILIES_TWO_SIDED },
	{ "read", "read", BIT(FAMILY_rma) },	{ "write", "write", BIT(FAMILY_rma) },
	{ "data", "", FAMILIES_DATA },
};

static bool is_in(enum op op, uint64_t families, struct span group)
{
	return (families & BIT(op_infos[op].family)) &&
	       (!group.length || span_is(group, op_infos[op].group));
}

static struct op_mask ops_in(uint64_t families, struct span group)
{
	struct op_mask ops = { 0 };

	for_each_op(op) {
		if (is_in(op, families, group))
			op_mask_add(&ops, op);
	}
	return ops;
}

struct op_mask ops_named(struct span name)
{
	struct span group = name;
	const struct span family_text = span_split(&group, ".");
	struct op_mask ops = { 0 };

	if (span_is(name, "*"))
		return ops_in(FAMILIES_ALL, group);
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		if (span_is(name, sets[i].name))
			return ops_in(sets[i].families, span_of(sets[i].group));
	}
	for (enum family family = 0; family < FAMILY_COUNT; family++) {
		if (span_is(family_text, family_name(family)) && (!group.start || group.length))
			return ops_in(BIT(family), group);
	}
	for_each_op(op) {
		if (span_is(name, op_infos[op].name))
			op_mask_add(&ops, op);
	}
	return ops;
}

struct op_groups op_groups(enum op op)
{
	const struct op_info *info = &op_infos[op];
	struct op_groups groups = { 0 };

	if (info->group[0]) {
		struct text name = TEXT_IN(groups.names[0]);

		text_add(&name, family_name(info->family));
		text_add(&name, ".");
		text_add(&name, info->group);
		groups.count++;
	}
	for (size_t i = 0; i < ARRAY_SIZE(sets) && groups.count < OP_MAX_GROUPS; i++) {
		if (is_in(op, sets[i].families, span_of(sets[i].group)))
			memcpy(groups.names[groups.count++], sets[i].name, sizeof(sets[i].name));
	}
	return groups;
}

void suggest_op_names(struct suggestion *suggestion)
{
	for_each_op(op) {
		const struct op_groups groups = op_groups(op);
		struct span short_name = span_of(op_infos[op].name);

		if (span_skip(&short_name, "fi_") && span_equals(short_name, suggestion->word)) {
			*suggestion = (struct suggestion){ .word = span_of(op_infos[op].name) };
			suggest(suggestion, op_infos[op].name);
			return;
		}
		suggest(suggestion, family_name(op_infos[op].family));
		for (size_t i = 0; i < groups.count; i++)
			suggest(suggestion, groups.names[i]);
		suggest(suggestion, op_infos[op].name);
	}
}
