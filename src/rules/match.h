/* Matches rules, and compiles the matching ones to masks. The library and `lfi explain` share it.
 */
#ifndef LFI_RULES_MATCH_H
#define LFI_RULES_MATCH_H

#include "actions/list.h"
#include "rules/selectors.h"

/* Whether each rule that @applies has a rank or host selector. */
bool config_picks_ranks(const struct config *config, const bool *applies);

/* Whether any rule looks at identity.cmdline, which costs a file read. */
bool config_needs_cmdline(const struct config *config);

/* What the rules select for one provider and endpoint type. */
struct selection {
	struct op_mask by_action[ACTION_ID_COUNT];
	/* Ops that a `hook` rule applies to. */
	struct op_mask hookable;
	/* Ops that a rule may keep from the provider. */
	struct op_mask withheld;
	/* Ops that some action other than `ignore` and `hook` applies to. */
	struct op_mask selected;
	/* Posts whose completions a rule may fail, fake or hold back. */
	struct op_mask altered;
	/* Those with the rest of their directions, and the tracked ones with the rest of their
	 * groups. */
	struct op_mask followed;
	/* Posts that may lose FI_MORE, since a fault may take away the post that it promises. */
	struct op_mask unbatched;
	/* All of the above, and all OP_CQ_READ ops if one is selected: the slots that get shims. */
	struct op_mask shimmed;
};

/*
 * @applies says which rules match the process. @rule_ops gets each rule's ops here: none if it
 * does not match, and less those of earlier `ignore` rules that have no condition. Both have
 * config->rule_count elements.
 */
void selection_compile(struct selection *selection, struct op_mask *rule_ops,
		       const struct config *config, const bool *applies, const char *provider,
		       enum endpoint_type type);

/* Whether @selected has an op of regions, groups or sets, which are tracked only on demand. */
bool has_op_of_small_objects(const struct op_mask *selected);

/* @selected, and every OP_CQ_READ op if it holds one. */
struct op_mask with_all_cq_reads(const struct op_mask *selected);

#endif
