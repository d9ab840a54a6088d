#include "objects/granted.h"

#include "results/writer.h"

/* FI_LOCAL_MR, FI_MR_BASIC, FI_MR_SCALABLE and FI_ORDER_STRICT, which the headers of libfabric 2
 * deprecate. */
#define LOCAL_MR_MODE BIT(55)
#define OLD_MR_MODES 3
#define STRICT_ORDER 0x1ff

#define TAKE(member, value) granted->member = (value) ?: granted->member

static void take_transmit(struct granted *granted, const struct fi_tx_attr *attr)
{
	if (!attr)
		return;
	granted->transmit_mode |= attr->mode;
	granted->message_order |= attr->msg_order;
	granted->completes_in_order |= attr->comp_order & STRICT_ORDER;
	TAKE(inject_size, attr->inject_size);
	TAKE(transmit_iov_limit, attr->iov_limit);
	TAKE(rma_iov_limit, attr->rma_iov_limit);
}

static void take_domain(struct granted *granted, const struct fi_domain_attr *attr)
{
	if (!attr)
		return;
	granted->mr_mode |= (uint32_t)attr->mr_mode;
	granted->threading = granted->threading ?: attr->threading;
	granted->resource_management = granted->resource_management ?: attr->resource_mgmt;
	TAKE(key_size, attr->mr_key_size);
	TAKE(cq_data_size, attr->cq_data_size);
	TAKE(mr_iov_limit, attr->mr_iov_limit);
}

static void take_info(struct granted *granted, const struct fi_info *info)
{
	granted->mode |= info->mode;
	granted->receive_mode |= MEMBER(info->rx_attr, mode);
	TAKE(caps, info->caps);
	TAKE(max_message_size, MEMBER(info->ep_attr, max_msg_size));
	TAKE(prefix_size, MEMBER(info->ep_attr, msg_prefix_size));
	TAKE(receive_iov_limit, MEMBER(info->rx_attr, iov_limit));
	take_domain(granted, info->domain_attr);
	take_transmit(granted, info->tx_attr);
	/* Programs and providers leave the old bit set where it has lost its meaning. */
	if ((info->mode & LOCAL_MR_MODE) &&
	    (granted->api_version < FI_VERSION(1, 5) || (granted->mr_mode & OLD_MR_MODES)))
		granted->mr_mode |= FI_MR_LOCAL;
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
	if (object->kind == KIND_DOMAIN)
		granted->api_version =
			MEMBER((const struct fid_fabric *)object->parent->fid, api_version);
	if (adoption->info)
		take_info(granted, adoption->info);
	if (object->kind == KIND_TX_CONTEXT && !adoption->is_alias)
		take_transmit(granted, adoption->attr);
	if ((object->kind == KIND_RX_CONTEXT || object->kind == KIND_SHARED_RX) &&
	    !adoption->is_alias)
		TAKE(receive_iov_limit,
		     MEMBER((const struct fi_rx_attr *)adoption->attr, iov_limit));
	object->granted = granted;
}

void granted_free(struct object *object)
{
	free(object->granted);
}
