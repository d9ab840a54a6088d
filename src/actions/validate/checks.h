/* The checks of the `validate` action. */
#ifndef LFI_ACTIONS_VALIDATE_CHECKS_H
#define LFI_ACTIONS_VALIDATE_CHECKS_H

#include "base/macros.h"

enum check {
#define CHECK(id, name) CHECK_##id,
#include "actions/validate/checks.def"
#undef CHECK
	CHECK_COUNT
};

#define ALL_CHECKS ((uint32_t)BIT(CHECK_COUNT) - 1)

static inline const char *check_name(enum check check)
{
	static const char names[][20] = {
#define CHECK(id, name) name,
#include "actions/validate/checks.def"
#undef CHECK
	};

	return names[check];
}

#endif
