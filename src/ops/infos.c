/* op_infos, generated from the op table. */
#include "ops/rows.h"

_Static_assert(FIELD_COUNT <= 64, "op_info.field_set is one word");
_Static_assert((int)ENDPOINT_MSG == FI_EP_MSG && (int)ENDPOINT_DGRAM == FI_EP_DGRAM &&
		       (int)ENDPOINT_RDM == FI_EP_RDM,
	       "enum endpoint_type follows enum fi_ep_type");

#define LIST_FIELD(unused, field, value) FIELD_##field,

const struct op_info op_infos[OP_COUNT] = {
#define OP(id, family_, group_, table_, slot_, name_, ret, traits_, params, args, ...) \
	[OP_##id] = {                                                                  \
		.name = { name_ },                                                     \
		.group = { group_ },                                                   \
		.family = FAMILY_##family_,                                            \
		.table = TABLE_##table_,                                               \
		.slot = OP_SLOT_##id,                                                  \
		.traits = (traits_),                                                   \
		.field_count = COUNT_ARGUMENTS(__VA_ARGS__),                           \
		.fields = { EACH_FIELD(LIST_FIELD, , __VA_ARGS__) },                   \
		.field_set = FIELD_SET(__VA_ARGS__),                                   \
	},
#include "ops/table.def"
};
