/*
 * Domain tables that are patched where they are.
 *
 * tcp recognises its FI_THREAD_COMPLETION domains by the address of their table, so they cannot be
 * given a copy. Their shims go into the provider's table, and pass untracked domains through.
 */
#ifndef LFI_OBJECTS_SHARED_TABLE_H
#define LFI_OBJECTS_SHARED_TABLE_H

#include "ops/rows.h"

bool shared_table_is_needed(const struct fid_domain *domain, const struct fi_info *info,
			    const char *provider);

/* Notes the table of @domain as one to patch in place. False without memory. */
bool shared_table_add(const void *domain);

/* The provider's slots of a table that was added; else @table itself. */
void **shared_table_originals(void *const *table);

#endif
