#include "intercept/demand.h"

#include <string.h>

#include "intercept/applied.h"
#include "intercept/plans.h"
#include "objects/table.h"

/* FI_LOCAL_MR, and FI_MR_BASIC with FI_MR_SCALABLE, which the headers of libfabric 2 deprecate. */
#define OLD_LOCAL_MR BIT(55)
#define OLD_MR_MODES 3
#define CONTEXTS (FI_CONTEXT | FI_CONTEXT2)
/* Twice the struct fi_domain_attr of libfabric 2.6. It grows, and does not tell its size. */
#define DOMAIN_ATTR_WORDS 64

/* Some rule that applies demands, and selects an op of @plans if those are given. */
static bool has_demanding_rule(const struct channel_plans *plans)
{
	for (size_t i = 0; process.matched && i < process.config.rule_count; i++) {
		if (process.applies[i] && process.config.rules[i].demands &&
		    (!plans || (plans->rule_ops && !op_mask_is_empty(&plans->rule_ops[i]))))
			return true;
	}
	return false;
}

bool demand_is_made(void)
{
	return has_demanding_rule(NULL);
}

static bool is_selected(const struct fi_info *answer)
{
	struct provider *provider =
		info_provider(answer) ? provider_find(info_provider(answer)) : NULL;

	return provider && has_demanding_rule(plans_under(&provider->channels[ENDPOINT_NONE],
							  info_type(answer), info_domain(answer)));
}

/* A direction whose mode is 0 has that of the fi_info, and must not lose it. */
static void add_to_direction(uint64_t *mode, uint64_t inherited, uint64_t added)
{
	if (mode && added)
		*mode = (*mode ?: inherited) | added;
}

/* It touches only members that the structs of every symbol version have. */
static void require(struct fi_info *info, uint64_t transmit, uint64_t receive, uint64_t both,
		    bool is_mr_local)
{
	add_to_direction(ADDRESS_OF(info->tx_attr, mode), info->mode, transmit);
	add_to_direction(ADDRESS_OF(info->rx_attr, mode), info->mode, receive);
	info->mode |= both;
	if (is_mr_local && info->domain_attr)
		info->domain_attr->mr_mode |= FI_MR_LOCAL;
}

static void demand_of_answer(uint32_t version, const struct fi_info *hints, struct fi_info *answer)
{
	const bool is_old_api = FI_VERSION_LT(version, FI_VERSION(1, 5));
	/* The old modes of registration are values, which take no bit beside them. */
	const bool has_old_mr = is_old_api || (MEMBER(answer->domain_attr, mr_mode) & OLD_MR_MODES);
	const uint64_t known =
		(is_old_api ? FI_CONTEXT : CONTEXTS) | (has_old_mr ? OLD_LOCAL_MR : 0);
	const uint64_t transmit = (MEMBER(hints->tx_attr, mode) ?: hints->mode) & known;
	const uint64_t receive = (MEMBER(hints->rx_attr, mode) ?: hints->mode) & known;

	require(answer, transmit, receive, hints->mode & transmit & receive,
		!has_old_mr && (MEMBER(hints->domain_attr, mr_mode) & FI_MR_LOCAL));
}

void demand_of_answers(uint32_t version, uint64_t flags, const struct fi_info *hints,
		       struct fi_info *answers)
{
	if (!hints || (flags & FI_PROV_ATTR_ONLY) || !demand_is_made())
		return;
	for (struct fi_info *answer = answers; answer; answer = answer->next) {
		if (is_selected(answer))
			demand_of_answer(version, hints, answer);
	}
}

/*
 * Under FI_MR_LOCAL, rxm has the receiver of a large message read the sender's own region. Unless
 * the core provider takes virtual addresses, it reads from the region's start, and so gets the
 * wrong bytes. Only over verbs does rxm itself require the bit.
 */
static bool must_not_see_mr_local(const struct channel *channel)
{
	return strstr(channel->provider, "ofi_rxm") && !strstr(channel->provider, "verbs") &&
	       has_demanding_rule((const struct channel_plans *)channel);
}

static int64_t open_without_mr_local(const struct call *call, const struct fi_info *info)
{
	void *const *source = (void *const *)info->domain_attr;
	union {
		void *words[DOMAIN_ATTR_WORDS];
		struct fi_domain_attr attr;
	} domain = { .words = { NULL } };
	union arguments arguments;
	struct fi_info copy = *info;

	for (size_t i = 0; i < DOMAIN_ATTR_WORDS; i++) {
		if ((uintptr_t)&source[i] % SMALLEST_PAGE == 0 && !memory_is_readable(&source[i]))
			break;
		domain.words[i] = table_read(source, i);
	}
	domain.attr.mr_mode &= ~FI_MR_LOCAL;
	copy.domain_attr = &domain.attr;
	copy.mode &= ~OLD_LOCAL_MR;
	if (call->op == OP_setup_endpoint) {
		arguments.setup_endpoint = call->arguments->setup_endpoint;
		arguments.setup_endpoint.info = &copy;
	} else {
		arguments.setup_endpoint2 = call->arguments->setup_endpoint2;
		arguments.setup_endpoint2.info = &copy;
	}
	return arguments_pass(call->op, &arguments, call->function);
}

int64_t demand_open(const struct call *call, const struct channel *channel,
		    const struct fi_info *info)
{
	const bool opens_endpoint = call->op == OP_setup_endpoint || call->op == OP_setup_endpoint2;

	return opens_endpoint && MEMBER(info, domain_attr) && must_not_see_mr_local(channel)
		       ? open_without_mr_local(call, info)
		       : call_provider(call);
}

void demand_note_listener(struct object *listener, const struct fi_info *info)
{
	if (!listener || !info || listener->kind != KIND_PASSIVE ||
	    !has_demanding_rule(plans_of(listener)))
		return;
	listener->demanded_mode = info->mode & (CONTEXTS | OLD_LOCAL_MR);
	listener->demands_mr_local = MEMBER(info->domain_attr, mr_mode) & FI_MR_LOCAL;
}

/* Some providers make the fi_info of a request anew, and not from that of the listener. */
int64_t demand_read_event(struct call *call)
{
	const union arguments *given = call->arguments;
	const bool waits = call->op == OP_eq_sread;
	const uint32_t *event = waits ? given->eq_sread.event : given->eq_read.event;
	const struct fi_eq_cm_entry *entry = waits ? given->eq_sread.buf : given->eq_read.buf;
	const int64_t result = call_provider(call);
	const struct object *listener;

	if (result < (int64_t)sizeof(*entry) || !event || *event != FI_CONNREQ || !entry->info)
		return result;
	listener = object_find(entry->fid);
	if (listener)
		require(entry->info, listener->demanded_mode, listener->demanded_mode,
			listener->demanded_mode, listener->demands_mr_local);
	return result;
}
