#include "results/hints.h"

#include <string.h>

#include "base/macros.h"

/* The end of struct fi_domain_attr, which older headers lack. */
struct newer_domain_attr {
	char older[offsetof(struct fi_domain_attr, tclass) + sizeof(uint32_t)];
	size_t max_ep_auth_key;
	uint32_t max_group_id;
	uint64_t max_cntr_value;
	uint64_t max_err_cntr_value;
};

/* clang-format off */
#define ROW(prefix, part, type, member, kind, since) \
	{ prefix #member, part, HINT_##kind, sizeof(((struct type *)0)->member), since, \
	  offsetof(struct type, member) }
#define REQUEST(...) ROW("",             PART_REQUEST, getinfo_request,   __VA_ARGS__)
#define INFO(...)    ROW("",             PART_INFO,    fi_info,           __VA_ARGS__)
#define TX(...)      ROW("tx_attr.",     PART_TX,      fi_tx_attr,        __VA_ARGS__)
#define RX(...)      ROW("rx_attr.",     PART_RX,      fi_rx_attr,        __VA_ARGS__)
#define EP(...)      ROW("ep_attr.",     PART_EP,      fi_ep_attr,        __VA_ARGS__)
#define DOMAIN(...)  ROW("domain_attr.", PART_DOMAIN,  fi_domain_attr,    __VA_ARGS__)
#define NEWER(...)   ROW("domain_attr.", PART_DOMAIN,  newer_domain_attr, __VA_ARGS__)
#define FABRIC(...)  ROW("fabric_attr.", PART_FABRIC,  fi_fabric_attr,    __VA_ARGS__)

/* The bytes of an auth_key are a secret, and have no row. */
const struct hint_field hint_fields[] = {
	TX(inject_size, NUMBER, 0),
	TX(size, NUMBER, 0),
	TX(iov_limit, NUMBER, 0),
	TX(rma_iov_limit, NUMBER, 0),
	TX(caps, CAPS, 0),
	TX(mode, MODE, 0),
	TX(op_flags, OP_FLAGS, 0),
	TX(msg_order, ORDER, 0),
	TX(comp_order, ORDER, 0),
	TX(tclass, HEX, 3),
	RX(size, NUMBER, 0),
	RX(iov_limit, NUMBER, 0),
	RX(total_buffered_recv, NUMBER, 0),
	RX(caps, CAPS, 0),
	RX(mode, MODE, 0),
	RX(op_flags, OP_FLAGS, 0),
	RX(msg_order, ORDER, 0),
	RX(comp_order, ORDER, 0),
	EP(protocol, NUMBER, 0),
	EP(protocol_version, NUMBER, 0),
	EP(max_msg_size, NUMBER, 0),
	EP(msg_prefix_size, NUMBER, 0),
	EP(max_order_raw_size, NUMBER, 0),
	EP(max_order_war_size, NUMBER, 0),
	EP(max_order_waw_size, NUMBER, 0),
	EP(mem_tag_format, HEX, 0),
	EP(tx_ctx_cnt, NUMBER, 0),
	EP(rx_ctx_cnt, NUMBER, 0),
	EP(auth_key_size, NUMBER, 1),
	DOMAIN(domain, OBJECT, 0),
	DOMAIN(name, STRING, 0),
	DOMAIN(threading, THREADING, 0),
	DOMAIN(control_progress, PROGRESS, 0),
	DOMAIN(data_progress, PROGRESS, 0),
	DOMAIN(resource_mgmt, RESOURCES, 0),
	DOMAIN(av_type, AV, 0),
	DOMAIN(mr_mode, MR_MODE, 0),
	DOMAIN(mr_key_size, NUMBER, 0),
	DOMAIN(cq_data_size, NUMBER, 0),
	DOMAIN(cq_cnt, NUMBER, 0),
	DOMAIN(ep_cnt, NUMBER, 0),
	DOMAIN(tx_ctx_cnt, NUMBER, 0),
	DOMAIN(rx_ctx_cnt, NUMBER, 0),
	DOMAIN(max_ep_tx_ctx, NUMBER, 0),
	DOMAIN(max_ep_rx_ctx, NUMBER, 0),
	DOMAIN(max_ep_stx_ctx, NUMBER, 0),
	DOMAIN(max_ep_srx_ctx, NUMBER, 0),
	DOMAIN(cntr_cnt, NUMBER, 1),
	DOMAIN(mr_iov_limit, NUMBER, 1),
	DOMAIN(caps, CAPS, 1),
	DOMAIN(mode, MODE, 1),
	DOMAIN(auth_key_size, NUMBER, 1),
	DOMAIN(max_err_data, NUMBER, 1),
	DOMAIN(mr_cnt, NUMBER, 1),
	DOMAIN(tclass, HEX, 3),
	NEWER(max_ep_auth_key, NUMBER, 7),
	NEWER(max_group_id, NUMBER, 8),
	NEWER(max_cntr_value, NUMBER, 9),
	NEWER(max_err_cntr_value, NUMBER, 9),
	INFO(caps, CAPS, 0),
	INFO(mode, MODE, 0),
	INFO(addr_format, ADDRESS_FORMAT, 0),
	INFO(src_addr, ADDRESS, 0),
	INFO(dest_addr, ADDRESS, 0),
	INFO(handle, OBJECT, 0),
	INFO(nic, OBJECT, 2),
	REQUEST(node, STRING, 0),
	REQUEST(service, STRING, 0),
	REQUEST(flags, CALL_FLAGS, 0),
	EP(type, ENDPOINT, 0),
	REQUEST(version, VERSION, 0),
	FABRIC(fabric, OBJECT, 0),
	FABRIC(name, STRING, 0),
	FABRIC(prov_version, VERSION, 0),
	FABRIC(prov_name, STRING, 0),
};
/* clang-format on */

const struct hint_field *hint_field_named(const char *name)
{
	for (size_t i = 0; i < HINT_FIELD_COUNT; i++)
		if (!strcmp(hint_fields[i].name, name))
			return &hint_fields[i];
	return NULL;
}

const void *hint_part_of(const struct getinfo_request *request, enum hint_part part)
{
	const struct fi_info *info = request->hints;

	if (part == PART_REQUEST || !info)
		return part == PART_REQUEST ? request : NULL;
	return (const void *[PART_COUNT]){
		[PART_INFO] = info,
		[PART_TX] = info->tx_attr,
		[PART_RX] = info->rx_attr,
		[PART_EP] = info->ep_attr,
		[PART_DOMAIN] = info->domain_attr,
		[PART_FABRIC] = info->fabric_attr,
	}[part];
}

union hint_bytes {
	uint32_t narrow;
	uint64_t wide;
};

uint64_t hint_get(const struct getinfo_request *request, const struct hint_field *field)
{
	const char *part = hint_part_of(request, field->part);
	union hint_bytes bytes = { .wide = 0 };

	if (part)
		memcpy(&bytes, part + field->offset, field->size);
	return field->size == sizeof(bytes.narrow) ? bytes.narrow : bytes.wide;
}

void hint_set(struct getinfo_request *request, const struct hint_field *field, uint64_t value)
{
	char *part = (char *)hint_part_of(request, field->part);
	union hint_bytes bytes = { .wide = value };

	if (field->size == sizeof(bytes.narrow))
		bytes.narrow = (uint32_t)value;
	if (part)
		memcpy(part + field->offset, &bytes, field->size);
}

struct hint_field hint_length_of(const struct hint_field *address)
{
	return address->offset == offsetof(struct fi_info, src_addr)
		       ? (struct hint_field)INFO(src_addrlen, NUMBER, 0)
		       : (struct hint_field)INFO(dest_addrlen, NUMBER, 0);
}
