/* How the fields of a call are labelled and printed. */
#ifndef LFI_OPS_FIELDS_H
#define LFI_OPS_FIELDS_H

#include "ops/ops.h"

/* Result files hold these numbers, so new styles go last. */
enum field_style {
	STYLE_HEX,
	STYLE_DECIMAL,
	STYLE_SIGNED,
	STYLE_ADDRESS, /* an fi_addr_t */
	STYLE_FLAGS,
	STYLE_CAPS,
	STYLE_BIND_FLAGS,
	STYLE_ATOMIC, /* datatype << 32 | op */
	STYLE_DATATYPE,
	STYLE_CLASS,
	STYLE_VERSION,
	STYLE_ENDPOINT,
	STYLE_CQ_FORMAT,
	STYLE_WAIT_OBJECT,
	STYLE_COMMAND,
	/* The row gives a pointer, which is followed once the call has succeeded. */
	STYLE_OUT_HEX,
	STYLE_OUT_ADDRESS,
	STYLE_OUT_EVENT,
	STYLE_OUT_ERROR,
	/* The row gives a string, which is copied over this value and those after it. */
	STYLE_TEXT,
	STYLE_HIDDEN, /* for lfi's own use; never printed */
	STYLE_OUT_INT,
	STYLE_CQ_DATA, /* printed only with MARK_HAS_DATA */
};

#define STYLE_IS_OUTPUT(style) \
	(((style) >= STYLE_OUT_HEX && (style) <= STYLE_OUT_ERROR) || (style) == STYLE_OUT_INT)

/* An output that the call did not produce. Those of 32 bits are not sign-extended, so none is this.
 */
#define FIELD_ABSENT UINT64_MAX

struct field_info {
	char label[11];
	uint8_t style; /* enum field_style */
};

extern const struct field_info field_infos[FIELD_COUNT];

void fields_follow_pointers(enum op op, uint64_t values[OP_MAX_FIELDS], int64_t result);

/* Replaces the pointers among a finished call's @values by what they point to. */
static inline void fields_resolve(enum op op, uint64_t values[OP_MAX_FIELDS], int64_t result)
{
	const uint64_t pointers = 0
#define FIELD(id, label, style) \
	| (STYLE_IS_OUTPUT(STYLE_##style) || STYLE_##style == STYLE_TEXT ? BIT(FIELD_##id) : 0)
#include "ops/field_list.def"
#undef FIELD
		;

	if (op_infos[op].field_set & pointers)
		fields_follow_pointers(op, values, result);
}

#endif
