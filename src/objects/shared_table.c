#include "objects/shared_table.h"

#include <string.h>
#include <strings.h>

#include "objects/module.h"
#include "objects/table.h"
#include "runtime/lock.h"

struct shared_table {
	struct shared_table *next;
	void *const *table;
	void *originals[];
};

static struct shared_table *shared_tables;

bool shared_table_is_needed(const struct fid_domain *domain, const struct fi_info *info,
			    const char *provider)
{
	return !strcasecmp(provider, "tcp") && info_type(info) == ENDPOINT_RDM &&
	       MEMBER(info->domain_attr, threading) == FI_THREAD_COMPLETION &&
	       !module_at(domain->ops).read_only;
}

void **shared_table_originals(void *const *table)
{
	for (struct shared_table *shared = ACQUIRE(&shared_tables); shared; shared = shared->next) {
		if (shared->table == table)
			return shared->originals;
	}
	return (void **)table;
}

bool shared_table_add(const void *domain)
{
	LOCKED();
	void **table = *table_pointer(domain, TABLE_domain);
	struct shared_table *shared;

	if (shared_table_originals(table) != table)
		return true;
	shared = calloc(1, sizeof(*shared) + table_capacity(TABLE_domain, 0) * sizeof(void *));
	if (!shared)
		return false;
	shared->next = shared_tables;
	shared->table = table;
	RELEASE(&shared_tables, shared);
	return true;
}
