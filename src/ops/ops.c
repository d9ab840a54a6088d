#include "ops/ops.h"

#include "ops/rows.h"

#define MR_DMABUF_FLAG BIT(40) /* FI_MR_DMABUF, since 1.20 */

/* struct fi_mr_dmabuf, since 1.20: it takes the place of the iov in struct fi_mr_attr. */
struct dmabuf_region {
	int fd;
	uint64_t offset;
	size_t len;
	void *base_addr;
};

_Static_assert(FIELD_COUNT <= 64, "op_info.field_set is one word");
_Static_assert((int)ENDPOINT_MSG == FI_EP_MSG && (int)ENDPOINT_DGRAM == FI_EP_DGRAM &&
		       (int)ENDPOINT_RDM == FI_EP_RDM,
	       "enum endpoint_type follows enum fi_ep_type");

#define LIST_FIELD(unused, field, value) FIELD_##field,

const struct op_info op_infos[OP_COUNT] = {
#define OP(id, family_, group_, table_, slot_, name_, ret, traits_, params, args, ...) \
	[OP_##id] = {                                                                  \
		.name = { name_ },                                                     \
		.group = { group_ },                                                   \
		.family = FAMILY_##family_,                                            \
		.table = TABLE_##table_,                                               \
		.slot = OP_SLOT_##id,                                                  \
		.traits = (traits_),                                                   \
		.field_count = COUNT_ARGUMENTS(__VA_ARGS__),                           \
		.fields = { EACH_FIELD(LIST_FIELD, , __VA_ARGS__) },                   \
		.field_set = FIELD_SET(__VA_ARGS__),                                   \
	},
#include "ops/table.def"
};

const char *family_name(enum family family)
{
	static const char names[FAMILY_COUNT][12] = {
		"msg", "tagged", "rma", "atomic", "collective", "cq",  "cntr",
		"eq",  "mr",	 "av",	"cm",	  "setup",	"mem",
	};

	return names[family];
}

const char *endpoint_type_name(enum endpoint_type type)
{
	static const char names[ENDPOINT_TYPE_COUNT][8] = { "", "msg", "dgram", "rdm" };

	return names[type];
}

uint64_t datatype_size(uint32_t datatype)
{
	/* In the order of enum fi_datatype, up to 2.x's FI_FLOAT8_E5M2. */
	static const uint8_t sizes[] = {
		1,  1,	2, 2, 4, 4, 8, 8, 4, 8, 8, 16, sizeof(long double), 2 * sizeof(long double),
		16, 16, 2, 2, 1, 1,
	};

	return datatype < ARRAY_SIZE(sizes) ? sizes[datatype] : 0;
}

uint64_t region_bytes(const struct fi_mr_attr *attr, uint64_t flags)
{
	const struct dmabuf_region *regions;
	uint64_t bytes = 0;

	if (!attr)
		return 0;
	if (!(flags & MR_DMABUF_FLAG))
		return iov_bytes(attr->mr_iov, attr->iov_count);
	regions = (const void *)attr->mr_iov;
	for (size_t i = 0; regions && i < attr->iov_count; i++)
		bytes += regions[i].len;
	return bytes;
}

const void *region_start(const struct fi_mr_attr *attr, uint64_t flags)
{
	return attr && !(flags & MR_DMABUF_FLAG) ? iov_start(attr->mr_iov, attr->iov_count) : NULL;
}

uint64_t port_number(const char *service)
{
	uint64_t port = 0;

	for (; service && *service; service++) {
		if (*service < '0' || *service > '9')
			return 0;
		port = port * 10 + (uint64_t)(*service - '0');
	}
	return port;
}
