#include "actions/validate/state.h"

#include "results/writer.h"

void validated_open(struct object *object, const struct adoption *adoption)
{
	const enum object_kind kind = object->kind;

	if (!object->channel->is_validated || !(kind == KIND_DOMAIN || kind == KIND_CQ ||
						kind == KIND_COUNTER || kind_is_fid_ep(kind)))
		return;
	object->validated = calloc(1, sizeof(*object->validated));
	if (!object->validated) {
		complain_of_memory();
		return;
	}
	object->validated->domain = (struct object *)object_above(object, KIND_DOMAIN);
	/* The others are enabled with their parents, or need not be. */
	object->validated->is_enabled = kind != KIND_ENDPOINT || adoption->is_alias;
	if (kind == KIND_CQ && adoption->attr) {
		const struct fi_cq_attr *attr = adoption->attr;

		object->validated->cq_size = attr->size;
		object->validated->lacks_wait_object = attr->wait_obj == FI_WAIT_NONE;
	} else if (kind == KIND_COUNTER && adoption->attr) {
		const struct fi_cntr_attr *attr = adoption->attr;

		object->validated->lacks_wait_object = attr->wait_obj == FI_WAIT_NONE;
	}
}
