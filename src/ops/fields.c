#include "ops/fields.h"

#include <string.h>

const struct field_info field_infos[FIELD_COUNT] = {
#define FIELD(id, label, style) [FIELD_##id] = { label, STYLE_##style },
#include "ops/field_list.def"
#undef FIELD
};

static void copy_text(uint64_t *values, size_t count)
{
	const char *text = (const char *)values[0];

	memset(values, 0, count * sizeof(*values));
	if (text)
		memcpy(values, text, strnlen(text, count * sizeof(*values)));
}

void fields_follow_pointers(enum op op, uint64_t values[OP_MAX_FIELDS], int64_t result)
{
	const struct op_info *info = &op_infos[op];

	for (size_t i = 0; i < info->field_count; i++) {
		/* An EQ's read returns a length, and a program may write events of any. */
		const int64_t least = info->fields[i] == FIELD_event_fid ? sizeof(void *) : 0;
		const void *output = result < least ? NULL : (const void *)values[i];

		switch (field_infos[info->fields[i]].style) {
		case STYLE_OUT_HEX:
		case STYLE_OUT_ADDRESS:
			values[i] = FIELD_ABSENT;
			if (output)
				memcpy(&values[i], output, sizeof(values[i]));
			break;
		case STYLE_OUT_EVENT:
		case STYLE_OUT_ERROR:
		case STYLE_OUT_INT:
			values[i] = output ? *(const uint32_t *)output : FIELD_ABSENT;
			break;
		case STYLE_TEXT:
			copy_text(&values[i], OP_MAX_FIELDS - i);
			break;
		default:
			break;
		}
	}
}
