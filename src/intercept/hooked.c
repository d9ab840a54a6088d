/*
 * When a fabric is offered, nothing says whether the program opened it, or a layer whose own offer
 * is still to come. So it waits behind a gate, and is adopted at the program's first call on it.
 */
#include "intercept/hooked.h"

#include <stdlib.h>

#include "actions/count.h"
#include "base/text.h"
#include "base/value.h"
#include "intercept/exports.h"
#include "intercept/library.h"
#include "intercept/opening.h"
#include "intercept/publish.h"
#include "results/layout_setup.h"
#include "results/writer.h"
#include "runtime/lock.h"

struct waiting_fabric {
	struct waiting_fabric *next;
	struct fid_fabric *fabric;
	struct fid_fabric original;
	struct provider *provider;
	uint32_t opens; /* a provider may hand out one fabric several times */
};

static struct waiting_fabric *waiting_list;

/* The last offer of this thread, which is the inner fabric if a layer comes next. */
static THREAD_LOCAL struct {
	struct fid_fabric *fabric; /* NULL unless it was made to wait */
	char name[64];
} previous;

static struct waiting_fabric **find(const struct fid_fabric *fabric)
{
	struct waiting_fabric **link = &waiting_list;

	while (*link && (*link)->fabric != fabric)
		link = &(*link)->next;
	return link;
}

static void release(struct waiting_fabric **link)
{
	struct waiting_fabric *waiting = *link;

	RELEASE(&waiting->fabric->fid.ops, waiting->original.fid.ops);
	RELEASE(&waiting->fabric->ops, waiting->original.ops);
	*link = waiting->next;
	free(waiting);
}

/* The call is over, so it can be counted but no more. */
static void count_opening(const struct channel_plans *plans)
{
	struct call call = { .op = OP_setup_fabric,
			     .channel = (uint32_t)plans->channel.index,
			     .observations = plans->of[OP_setup_fabric].observations };

	if (!call.observations)
		return;
	call.thread = here.thread ? here.thread : thread_adopt();
	if (call.thread)
		count_call(&call);
	else
		complain_of_memory();
}

static struct waiting_fabric copy_of_waiting(const struct fid_fabric *fabric)
{
	LOCKED();
	const struct waiting_fabric *waiting = *find(fabric);

	return waiting ? *waiting : (struct waiting_fabric){ .opens = 0 };
}

/* False if another thread was first. */
static bool end_wait(const struct waiting_fabric *seen, uint32_t adoptions,
		     struct address_range code)
{
	LOCKED();
	struct waiting_fabric **link = find(seen->fabric);

	if (!*link)
		return false;
	release(link);
	while (adoptions--)
		opening_adopt_fabric(seen->fabric, seen->provider, code);
	return true;
}

static void admit(void *fabric, const void *caller)
{
	KEEP_ERRNO();
	const struct waiting_fabric seen = copy_of_waiting(fabric);
	struct channel_plans *plans;
	uint32_t opens;

	if (!seen.opens)
		return;
	plans = &seen.provider->channels[ENDPOINT_NONE];
	opens = !is_inside_a_shim() && channel_use(plans) ? seen.opens : 0;
	if (!end_wait(&seen, opens,
		      opening_provider_code((const void *)seen.original.fid.ops->close, caller)))
		return;
	library_note((const void *)seen.original.fid.ops->close, LIBRARY_OPENED_FABRIC);
	while (opens--)
		count_opening(plans);
}

/* As fi_domain2() with flags, which libfabric 1.15's headers lack. */
static int open_domain2(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **opened,
			uint64_t flags, void *context)
{
	const fabric_tail_table *table = (const void *)fabric->ops;

	if (fabric->ops->size < sizeof(*table) || !table->domain2)
		return -FI_ENOSYS;
	return table->domain2(fabric, info, opened, flags, context);
}

/* (name, parameters, the call to make again) */
#define GATE(name, params, call)                            \
	static int gate_##name params                       \
	{                                                   \
		admit(object, __builtin_return_address(0)); \
		return call;                                \
	}

/* clang-format off */
GATE(close, (struct fid *object), fi_close(object))
GATE(bind, (struct fid *object, struct fid *bound, uint64_t flags),
     object->ops->bind(object, bound, flags))
GATE(control, (struct fid *object, int command, void *argument),
     fi_control(object, command, argument))
GATE(ops_open, (struct fid *object, const char *name, uint64_t flags, void **ops, void *context),
     fi_open_ops(object, name, flags, ops, context))
GATE(ops_set, (struct fid *object, const char *name, uint64_t flags, void *ops, void *context),
     fi_set_ops(object, name, flags, ops, context))
GATE(domain, (struct fid_fabric *object, struct fi_info *info, struct fid_domain **opened,
	      void *context),
     fi_domain(object, info, opened, context))
GATE(domain2, (struct fid_fabric *object, struct fi_info *info, struct fid_domain **opened,
	       uint64_t flags, void *context),
     open_domain2(object, info, opened, flags, context))
GATE(passive_ep, (struct fid_fabric *object, struct fi_info *info, struct fid_pep **opened,
		  void *context),
     fi_passive_ep(object, info, opened, context))
GATE(eq_open, (struct fid_fabric *object, struct fi_eq_attr *attr, struct fid_eq **opened,
	       void *context),
     fi_eq_open(object, attr, opened, context))
GATE(wait_open, (struct fid_fabric *object, struct fi_wait_attr *attr, struct fid_wait **opened),
     object->ops->wait_open(object, attr, opened))
GATE(trywait, (struct fid_fabric *object, struct fid **fids, int count),
     fi_trywait(object, fids, count))
/* clang-format on */

static struct fi_ops fid_gate = { .size = sizeof(fid_gate),
				  .close = gate_close,
				  .bind = gate_bind,
				  .control = gate_control,
				  .ops_open = gate_ops_open,
				  .ops_set = gate_ops_set };

static void *fabric_gate[] = {
	(void *)sizeof(fabric_tail_table),
	[OP_SLOT_setup_domain] = (void *)gate_domain,
	[OP_SLOT_setup_passive_ep] = (void *)gate_passive_ep,
	[OP_SLOT_setup_eq_open] = (void *)gate_eq_open,
	[OP_SLOT_setup_wait_open] = (void *)gate_wait_open,
	[OP_SLOT_setup_trywait] = (void *)gate_trywait,
	[OP_SLOT_setup_domain2] = (void *)gate_domain2,
};

static bool begin_wait(struct fid_fabric *fabric, struct provider *provider)
{
	LOCKED();
	struct waiting_fabric **link = find(fabric);

	if (!*link) {
		*link = malloc(sizeof(**link));
		if (!*link) {
			complain_of_memory();
			return false;
		}
		**link = (struct waiting_fabric){ NULL, fabric, *fabric, provider, 0 };
		RELEASE(&fabric->fid.ops, &fid_gate);
		RELEASE(&fabric->ops, (struct fi_ops_fabric *)fabric_gate);
	}
	(*link)->opens++;
	return true;
}

static void withdraw(const struct fid_fabric *fabric)
{
	LOCKED();
	struct waiting_fabric **link = find(fabric);

	if (*link && !--(*link)->opens)
		release(link);
}

/* Makes previous.name what fi_getinfo() calls the provider, such as "tcp;ofi_rxm". */
static void note_layer(const char *layer)
{
	struct text name = TEXT_IN(previous.name);

	if (span_starts_with(span_of(layer), span_of("ofi_")) && *previous.name) {
		withdraw(previous.fabric);
		name.length = strlen(previous.name);
		text_add(&name, ";");
	}
	text_add(&name, layer);
	text_string(&name);
	previous.fabric = NULL;
}

void hooked_offer(struct fid_fabric *fabric, const char *layer)
{
	struct provider *provider;

	/* rxm opens offload providers for its collectives, after its inner fabric. */
	if (span_starts_with(span_of(layer), span_of("off_")))
		return;
	note_layer(layer);
	if (exports_are_opening() || is_inside_a_shim())
		return;
	provider = provider_find(previous.name);
	if (!provider || !provider->selected)
		return;
	if (object_find(fabric)) {
		opening_adopt_fabric(fabric, provider, object_find(fabric)->provider_code);
		count_opening(&provider->channels[ENDPOINT_NONE]);
	} else if (begin_wait(fabric, provider)) {
		previous.fabric = fabric;
	}
}
