#include "objects/granted.h"

#include "results/writer.h"

/* FI_LOCAL_MR and FI_ORDER_STRICT, which the headers of libfabric 2 deprecate. */
#define LOCAL_MR_MODE BIT(55)
#define STRICT_ORDER 0x1ff

static void take_transmit(struct granted *granted, const struct fi_tx_attr *attr)
{
	if (!attr)
		return;
	granted->message_order |= attr->msg_order;
	granted->completes_in_order |= attr->comp_order & STRICT_ORDER;
	granted->inject_size = attr->inject_size ?: granted->inject_size;
}

static void take_info(struct granted *granted, const struct fi_info *info)
{
	granted->caps = info->caps ?: granted->caps;
	granted->mr_mode |= (uint32_t)MEMBER(info->domain_attr, mr_mode) |
			    (info->mode & LOCAL_MR_MODE ? FI_MR_LOCAL : 0);
	granted->key_size = MEMBER(info->domain_attr, mr_key_size) ?: granted->key_size;
	granted->threading = granted->threading ?: MEMBER(info->domain_attr, threading);
	take_transmit(granted, info->tx_attr);
}

/* What its own attributes leave out, an object has from its parent. */
void granted_open(struct object *object, const struct adoption *adoption)
{
	struct granted *granted;

	if (object->kind != KIND_DOMAIN && !kind_is_fid_ep(object->kind))
		return;
	granted = calloc(1, sizeof(*granted));
	if (!granted) {
		complain_of_memory();
		return;
	}
	if (object->parent->granted)
		*granted = *object->parent->granted;
	if (adoption->info)
		take_info(granted, adoption->info);
	if (object->kind == KIND_TX_CONTEXT && !adoption->is_alias)
		take_transmit(granted, adoption->attr);
	object->granted = granted;
}

void granted_free(struct object *object)
{
	free(object->granted);
}
