/* The kinds of libfabric object, and the ops tables of each. */
#ifndef LFI_OBJECTS_KIND_H
#define LFI_OBJECTS_KIND_H

#include "ops/ops.h"

/* A kind follows from the call that opened the object; providers are loose with fid.fclass. */
enum object_kind {
	KIND_NONE,
	KIND_FABRIC,
	KIND_DOMAIN,
	KIND_ENDPOINT,
	KIND_SCALABLE,
	KIND_TX_CONTEXT,
	KIND_RX_CONTEXT,
	KIND_SHARED_RX,
	KIND_SHARED_TX,
	KIND_PASSIVE,
	KIND_CQ,
	KIND_COUNTER,
	KIND_EQ,
	KIND_AV,
	KIND_AV_SET,
	KIND_REGION,
	KIND_GROUP,
	KIND_WAIT_SET,
	KIND_POLL_SET,
	KIND_COUNT
};

#define KIND_MAX_TABLES 7

struct kind_info {
	char name[20];
	uint8_t table_count;
	uint8_t tables[KIND_MAX_TABLES]; /* enum table, for the pointers that follow struct fid */
};

extern const struct kind_info kind_infos[KIND_COUNT];

static inline bool kind_is_endpoint(enum object_kind kind)
{
	return kind >= KIND_ENDPOINT && kind <= KIND_PASSIVE;
}

/* The endpoints that are a whole struct fid_ep, and so take posts. */
static inline bool kind_is_fid_ep(enum object_kind kind)
{
	return kind >= KIND_ENDPOINT && kind <= KIND_SHARED_RX;
}

#endif
