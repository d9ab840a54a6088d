/* Opening, binding and closing the provider's objects. */
#include <string.h>

#include "provider.h"

/* clang-format off */
#define EP_TABLES { TABLE_ep, TABLE_cm, TABLE_msg, TABLE_rma, TABLE_tagged, TABLE_atomic, \
		    TABLE_collective }

/* What an op opens: which argument receives it, and the tables that follow its struct fid. */
static const struct shape {
	size_t argument, fclass, size;
	enum table tables[8];
} shapes[OP_COUNT] = {
	[OP_setup_fabric]      = { 1, FI_CLASS_FABRIC, sizeof(struct fid_fabric), { TABLE_fabric } },
	[OP_setup_domain]      = { 2, FI_CLASS_DOMAIN, sizeof(struct fid_domain),
				   { TABLE_domain, TABLE_mr } },
	[OP_setup_passive_ep]  = { 2, FI_CLASS_PEP, sizeof(struct fid_pep), { TABLE_ep, TABLE_cm } },
	[OP_setup_eq_open]     = { 2, FI_CLASS_EQ, sizeof(struct fid_eq), { TABLE_eq } },
	[OP_setup_wait_open]   = { 2, FI_CLASS_WAIT, sizeof(struct fid_wait), { TABLE_wait } },
	[OP_setup_av_open]     = { 2, FI_CLASS_AV, sizeof(struct fid_av), { TABLE_av } },
	[OP_cq_open]           = { 2, FI_CLASS_CQ, sizeof(struct fid_cq), { TABLE_cq } },
	[OP_setup_cntr_open]   = { 2, FI_CLASS_CNTR, sizeof(struct fid_cntr), { TABLE_cntr } },
	[OP_setup_poll_open]   = { 2, FI_CLASS_POLL, sizeof(struct fid_poll), { TABLE_poll } },
	[OP_setup_endpoint]    = { 2, FI_CLASS_EP, sizeof(struct fid_ep), EP_TABLES },
	[OP_setup_endpoint2]   = { 2, FI_CLASS_EP, sizeof(struct fid_ep), EP_TABLES },
	[OP_setup_scalable_ep] = { 2, FI_CLASS_SEP, sizeof(struct fid_ep), EP_TABLES },
	[OP_setup_stx_ctx]     = { 2, FI_CLASS_STX_CTX, sizeof(struct fid_stx), { TABLE_ep } },
	[OP_setup_srx_ctx]     = { 2, FI_CLASS_SRX_CTX, sizeof(struct fid_ep), EP_TABLES },
	[OP_setup_tx_ctx]      = { 3, FI_CLASS_TX_CTX, sizeof(struct fid_ep), EP_TABLES },
	[OP_setup_rx_ctx]      = { 3, FI_CLASS_RX_CTX, sizeof(struct fid_ep), EP_TABLES },
	[OP_av_av_set]         = { 2, FI_CLASS_AV_SET, sizeof(struct fid_av_set), { TABLE_av_set } },
	[OP_mr_reg]            = { 7, FI_CLASS_MR, sizeof(struct fid_mr), { 0 } },
	[OP_mr_regattr]        = { 3, FI_CLASS_MR, sizeof(struct fid_mr), { 0 } },
};
/* clang-format on */

static struct fid *cached_region;

static struct fid *create(const struct shape *shape, void *parent)
{
	struct state *state = guarded_allocate(sizeof(*state) + shape->size);
	struct fid *fid = (struct fid *)(state + 1);

	state->domain = parent;
	*fid = (struct fid){ .fclass = shape->fclass, .ops = table_shared(TABLE_fid) };
	for (size_t i = 0; shape->tables[i]; i++)
		((void **)(fid + 1))[i] = table_shared(shape->tables[i]);
	if (shape->fclass == FI_CLASS_MR)
		((struct fid_mr *)fid)->mem_desc = fid;
	if (shape->fclass == FI_CLASS_EP)
		quirks_at_open((struct fid_ep *)fid);
	return fid;
}

int open_fabric(struct fid_fabric **fabric)
{
	*fabric = (struct fid_fabric *)create(&shapes[OP_setup_fabric], NULL);
	return 0;
}

static struct fid *open_object(const struct shape *shape, void *parent)
{
	if (shape->fclass != FI_CLASS_MR || !has(QUIRK_REGION_CACHE))
		return create(shape, parent);
	if (!cached_region)
		cached_region = create(shape, parent);
	return cached_region;
}

static int bind_object(struct fid *fid, struct fid *bound, uint64_t flags)
{
	struct state *state = state_of(fid);

	if (fid->fclass != FI_CLASS_EP)
		return 0;
	if (bound->fclass == FI_CLASS_CQ) {
		state->cq = (struct fid_cq *)bound;
		state_of(bound)->users++;
	} else if (bound->fclass == FI_CLASS_CNTR) {
		*(flags == FI_RECV ? &state->receive_counter : &state->counter) =
			(struct fid_cntr *)bound;
	} else if (bound->fclass == FI_CLASS_SRX_CTX) {
		state->shared_rx = (struct fid_ep *)bound;
	}
	quirks_at_change((struct fid_ep *)fid);
	return 0;
}

/* As in psm and cxi, an alias starts as a copy of the endpoint's struct. */
static int control_object(struct fid_ep *ep, int command, struct fi_alias *alias)
{
	if (command == FI_ENABLE) {
		quirks_at_enable(ep);
	} else if (command == FI_ALIAS) {
		struct state *state = guarded_allocate(sizeof(*state) + sizeof(*ep));

		*alias->fid = memcpy(state + 1, ep, sizeof(*ep));
	} else {
		quirks_at_change(ep);
	}
	return 0;
}

static int close_object(struct fid *fid)
{
	struct state *state = state_of(fid);

	if (fid == cached_region)
		return 0;
	if (state->users || (fid->fclass == FI_CLASS_EP && quirks_at_close((struct fid_ep *)fid)))
		return -FI_EBUSY;
	if (state->cq)
		state_of(state->cq)->users--;
	guarded_free(state);
	return 0;
}

int64_t behave(enum op op, const uint64_t *arguments)
{
	void *fid = (void *)arguments[0];
	int64_t result;

	if (has(QUIRK_COMPLETES) && completions_behave(op, arguments, &result))
		return result;
	switch (op) {
	case OP_setup_close:
		return close_object(fid);
	case OP_setup_ep_bind:
		return bind_object(fid, (struct fid *)arguments[1], arguments[2]);
	case OP_setup_enable:
		return control_object(fid, (int)arguments[1], (struct fi_alias *)arguments[2]);
	case OP_setup_setopt:
		quirks_at_change(fid);
		break;
	case OP_cm_connect:
	case OP_cm_accept:
		quirks_at_enable(fid);
		break;
	case OP_msg_send:
		quirks_at_send(fid);
		break;
	default:
		if (shapes[op].size)
			*(struct fid **)arguments[shapes[op].argument] =
				open_object(&shapes[op], fid);
	}
	return 0;
}

bool mock_is_untouched(const struct fid *fid)
{
	return is_guarded(fid->ops) && is_guarded(*(void *const *)(fid + 1));
}
