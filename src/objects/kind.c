#include "objects/kind.h"

/* clang-format off */
#define FID_EP 7, { TABLE_ep, TABLE_cm, TABLE_msg, TABLE_rma, TABLE_tagged, TABLE_atomic, \
		    TABLE_collective }

const struct kind_info kind_infos[KIND_COUNT] = {
	[KIND_FABRIC]     = { "fabric",            1, { TABLE_fabric } },
	[KIND_DOMAIN]     = { "domain",            2, { TABLE_domain, TABLE_mr } },
	[KIND_ENDPOINT]   = { "endpoint",          FID_EP },
	[KIND_SCALABLE]   = { "scalable endpoint", FID_EP },
	[KIND_TX_CONTEXT] = { "tx context",        FID_EP },
	[KIND_RX_CONTEXT] = { "rx context",        FID_EP },
	[KIND_SHARED_RX]  = { "shared rx context", FID_EP },
	[KIND_SHARED_TX]  = { "shared tx context", 1, { TABLE_ep } },
	[KIND_PASSIVE]    = { "passive endpoint",  2, { TABLE_ep, TABLE_cm } },
	[KIND_CQ]         = { "cq",                1, { TABLE_cq } },
	[KIND_COUNTER]    = { "cntr",              1, { TABLE_cntr } },
	[KIND_EQ]         = { "eq",                1, { TABLE_eq } },
	[KIND_AV]         = { "av",                1, { TABLE_av } },
	[KIND_AV_SET]     = { "av set",            1, { TABLE_av_set } },
	[KIND_REGION]     = { "mr",                0, { 0 } },
	[KIND_GROUP]      = { "multicast group",   0, { 0 } },
	[KIND_WAIT_SET]   = { "wait set",          1, { TABLE_wait } },
	[KIND_POLL_SET]   = { "poll set",          1, { TABLE_poll } },
};
/* clang-format on */
