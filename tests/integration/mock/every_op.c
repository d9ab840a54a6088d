/*
 * Calls every row of the op table on the mock provider, once for each of a few results, with
 * arguments that all differ. Prints the calls that set the scene, then one line for each call: what
 * was sent, what arrived, and what came back. It knows nothing of lfi, so any preload may watch it.
 */
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "scene.h"

#define ROUNDS 5
#define WIDE UINT64_C(0x1100000000000000)
#define ZEROS_SIZE 512

struct trial {
	enum op op;
	size_t round;
	struct fid *target;
	int command;
	struct mock_call sent;
};

static struct fid_av_set *av_set;
static struct fid_cntr *spare_counters[ROUNDS];
static struct exported_ops exported;
/* What pointer arguments point to. */
static _Alignas(max_align_t) char zeros[MAX_ARGUMENTS][ZEROS_SIZE];

/* Rows that share a slot are told apart by the kind of object, and by the command. */
static void *routed_target(struct trial *trial)
{
	switch (trial->op) {
	case OP_setup_close:
		return spare_counters[trial->round];
	case OP_setup_pep_bind:
	case OP_cm_listen:
	case OP_cm_reject:
		return scene.pep;
	case OP_setup_scalable_ep_bind:
		return scene.sep;
	case OP_setup_domain_bind:
		return scene.domain;
	case OP_setup_av_bind:
		return scene.av;
	case OP_setup_mr_bind:
		return scene.region;
	case OP_setup_mr_enable:
		trial->command = FI_ENABLE;
		return scene.region;
	case OP_setup_mr_refresh:
		trial->command = FI_REFRESH;
		return scene.region;
	case OP_setup_enable:
		trial->command = FI_ENABLE;
		return scene.ep;
	case OP_setup_alias:
		trial->command = FI_ALIAS;
		return scene.ep;
	default:
		trial->command = FI_GETOPSFLAG;
		return scene.ep;
	}
}

/* Picks the object to call, and returns its table. */
static const void *aim(struct trial *trial, enum table table)
{
	struct fid_ep *ep = routed_target(trial);

#define AT(id, object, member)                  \
	case TABLE_##id:                        \
		trial->target = &(object)->fid; \
		return (object)->member
	switch (table) {
		AT(fid, ep, fid.ops);
		AT(fabric, scene.fabric, ops);
		AT(domain, scene.domain, ops);
		AT(mr, scene.domain, mr);
		AT(av, scene.av, ops);
		AT(av_set, av_set, ops);
		AT(ep, ep, ops);
		AT(cm, ep, cm);
		AT(msg, ep, msg);
		AT(rma, ep, rma);
		AT(tagged, ep, tagged);
		AT(atomic, ep, atomic);
		AT(collective, ep, collective);
		AT(cq, scene.cq, ops);
		AT(cntr, scene.counter, ops);
		AT(eq, scene.eq, ops);
		AT(wait, scene.wait_set, ops);
		AT(poll, scene.poll_set, ops);
	case TABLE_exported:
		return &exported;
	default:
		die("no object has table %d", table);
	}
}

/* libfabric itself reads these arguments of its exported functions, on the way to the provider. */
static bool choose_for_libfabric(enum op op, const char *name, size_t position, uint64_t *value)
{
	if (op == OP_getinfo && position == 0)
		*value = USUAL_API;
	else if (position == 0)
		*value = op == OP_setup_fabric ? (uintptr_t)scene.info->fabric_attr
					       : (uintptr_t)scene.info;
	else if (strcmp(name, "hints") == 0)
		*value = (uintptr_t)scene.hints;
	else if (strcmp(name, "flags") == 0)
		*value = op == OP_getinfo ? FI_NUMERICHOST : 0;
	else
		return false;
	return true;
}

static uint64_t choose(struct trial *trial, const char *name, bool is_pointer, size_t size)
{
	const size_t position = trial->sent.count++;
	uint64_t *value = &trial->sent.arguments[position];

	if (!trial->target && choose_for_libfabric(trial->op, name, position, value))
		return *value;
	if (position == 0)
		*value = (uintptr_t)trial->target;
	else if (is_pointer)
		*value = (uintptr_t)memset(zeros[position], 0, ZEROS_SIZE);
	else if (strcmp(name, "command") == 0)
		*value = (uint64_t)trial->command;
	else if (size < sizeof(uint64_t) || strstr(name, "count")) /* arrays are that long */
		*value = position + trial->round + 1;
	else
		*value = WIDE | trial->round << 16 | (uint64_t)trial->op << 8 | position;
	return *value;
}

static void print_call(const char *name, const struct mock_call *call)
{
	printf("\"%s\": {\"slot\": \"%s.%s\", \"arguments\": [", name,
	       call->table ? call->table : "", call->slot ? call->slot : "");
	for (size_t i = 0; i < call->count; i++)
		printf("%s%" PRIu64, i ? ", " : "", call->arguments[i]);
	printf("]}, ");
}

static void print_trial(const struct trial *trial, const char *name, bool is_fallible,
			int64_t answered, int64_t returned)
{
	const int error_number = errno;

	printf("{\"op\": \"%s\", \"fallible\": %d, ", name, is_fallible);
	print_call("sent", &trial->sent);
	print_call("arrived", &mock_script.first);
	printf("\"arrivals\": %u, \"answered\": %" PRId64 ", \"returned\": %" PRId64
	       ", \"errno_set\": %d, \"errno\": %d}\n",
	       mock_script.arrivals, answered, returned, mock_script.error_number, error_number);
	if (trial->op == OP_getinfo && !returned)
		fi_freeinfo(*(struct fi_info **)trial->sent.arguments[trial->sent.count - 1]);
}

#define DECLARE(parameter) parameter;
#define IS_POINTER(value) (__builtin_classify_type(value) == __builtin_classify_type(""))
#define CHOOSE(argument)                                                                \
	argument = (__typeof__(argument))choose(trial, #argument, IS_POINTER(argument), \
						sizeof(__typeof__(argument)));
#define OP(id, family, group, table_id, slot_id, name, ret, traits, params, args, ...)       \
	static void try_##id(struct trial *trial)                                            \
	{                                                                                    \
		const table_id##_table *slots = aim(trial, TABLE_##table_id);                \
		MAP(DECLARE, params)                                                         \
                                                                                             \
		if (!slots->slot_id) /* a function that this libfabric does not export */    \
			return;                                                              \
		trial->sent = (struct mock_call){ .table = #table_id, .slot = #slot_id };    \
		MAP(CHOOSE, args)                                                            \
		errno = 0;                                                                   \
		print_trial(trial, name, !((traits)&OP_INFALLIBLE),                          \
			    (int64_t)(ret)mock_script.result, (int64_t)slots->slot_id args); \
	}
#include "ops/libfabric.def"
#undef OP

static void (*const trials[OP_COUNT])(struct trial *trial) = {
#define OP(id, ...) try_##id,
#include "ops/libfabric.def"
#undef OP
};

static void set_scene(void)
{
	scene_open();
	MUST(fi_av_set, scene.av, &(struct fi_av_set_attr){ 0 }, &av_set, NULL);
	for (size_t i = 0; i < ROUNDS; i++)
		spare_counters[i] = scene_open_counter();
	exported = (struct exported_ops){ .getinfo = fi_getinfo, .fabric = fi_fabric };
	if (FI_MAJOR(fi_version()) >= 2)
		exported.fabric2 =
			(setup_fabric2_fn)dlvsym(RTLD_DEFAULT, "fi_fabric2", "FABRIC_1.8");
	printf("{");
	ledger_print();
	printf("}\n");
}

int main(void)
{
	/* A thread's first call of an op takes the general shim, hence the second 0. */
	static const int64_t results[ROUNDS] = { 0, 0, INT64_C(0x12300000456), -FI_EAGAIN,
						 -FI_E2BIG };

	set_scene();
	for (size_t round = 0; round < ROUNDS; round++) {
		for (enum op op = 0; op < FIRST_MEMORY_OP; op++) {
			mock_script = (struct mock_script){ .active = true,
							    .result = results[round],
							    .error_number = 1000 + (int)op };
			trials[op](&(struct trial){ .op = op, .round = round });
		}
	}
	return 0;
}
