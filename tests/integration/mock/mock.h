/*
 * What programs share with the provider "mock", which stands in for hardware. It has every slot of
 * the op table and moves no data. MOCK_QUIRKS is a comma list of the names in provider/quirks.c.
 */
#ifndef LFI_TESTS_MOCK_H
#define LFI_TESTS_MOCK_H

#include "ops/rows.h"

#define MAX_ARGUMENTS 16

/* With the quirk "future", every table has a function that returns MOCK_FUTURE at this word. */
#define MOCK_FUTURE_WORD 40
#define MOCK_FUTURE 77

struct mock_call {
	const char *table;
	const char *slot;
	size_t count;
	uint64_t arguments[MAX_ARGUMENTS];
};

/* While it is active, a slot only notes its call, sets errno and returns the result. */
struct mock_script {
	bool active;
	int64_t result;
	int error_number;
	unsigned int arrivals;
	struct mock_call first;
};

extern struct mock_script mock_script;

/* Whether fid.ops and the object's main table are ones that the provider made. */
bool mock_is_untouched(const struct fid *fid);

#endif
