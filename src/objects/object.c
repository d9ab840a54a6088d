#include "objects/object.h"

#include "objects/shared_table.h"
#include "objects/table.h"

struct object_callbacks object_callbacks;

void *object_real_slot(const void *fid, enum op op)
{
	const struct op_info *info = &op_infos[op];
	const struct object *object = object_find(fid);
	void *const *table;

	table = object ? ACQUIRE(&object->real[info->table]) : NULL;
	if (table)
		return RELAXED_LOAD(&table[info->slot]);
	table = *table_pointer(fid, info->table);
	return shared_table_originals(table)[info->slot];
}
