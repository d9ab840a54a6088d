/* Spells the values of an fi_info. */
#ifndef LFI_OUTPUT_SPELL_H
#define LFI_OUTPUT_SPELL_H

#include "base/text.h"
#include "results/hints.h"
#include "results/reader/setup.h"

/* Returned by value, so that `.text` can be an argument. */
struct spelling {
	char text[640];
};

struct spelling spell_number(enum hint_kind kind, uint64_t value);
struct spelling spell_hint(const struct hint *hint);
/* "FI_ENODATA" */
struct spelling spell_error(uint64_t number);
/* "FI_THREAD_DOMAIN, mode FI_CONTEXT, mr_mode 0" */
struct spelling spell_modes(const struct process_domain *domain);

#endif
