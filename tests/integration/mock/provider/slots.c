/* The provider's functions and tables, generated from the op table. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "provider.h"

#define LARGE_SIZE 1024
#define HUGE_SIZE (1 << 20)

struct mock_script mock_script;

/* Addresses differ from run to run, so they all read "*". */
static void write_journal(const struct mock_call *call)
{
	FILE *journal = fopen("journal", "a");

	if (!journal)
		give_up("cannot open the journal");
	fprintf(journal, "%s.%s", call->table, call->slot);
	for (size_t i = 0; i < call->count; i++) {
		if ((int64_t)call->arguments[i] > UINT32_MAX)
			fprintf(journal, " *");
		else
			fprintf(journal, " %" PRId64, (int64_t)call->arguments[i]);
	}
	fprintf(journal, "\n");
	fclose(journal);
}

bool script_takes(const struct mock_call *call)
{
	if (has(QUIRK_JOURNAL))
		write_journal(call);
	if (!mock_script.active)
		return false;
	if (!mock_script.arrivals++)
		mock_script.first = *call;
	errno = mock_script.error_number;
	return true;
}

#define AS_NUMBER(argument) (uint64_t)(argument),
#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...)      \
	static ret slot_##id params                                                   \
	{                                                                             \
		const struct mock_call call = {                                       \
			#table, #slot, COUNT_ARGUMENTS args, { MAP(AS_NUMBER, args) } \
		};                                                                    \
                                                                                      \
		if (script_takes(&call))                                              \
			return (ret)mock_script.result;                               \
		if (has(QUIRK_COMPLETES) && ((traits)&OP_POST))                       \
			completions_post(OP_##id, (void *)call.arguments[0],          \
					 FIELD_VALUE(context, __VA_ARGS__));          \
		return (ret)behave(OP_##id, call.arguments);                          \
	}
#include "ops/libfabric.def"
#undef OP

static const struct {
	int table;
	size_t word;
	void *function;
} rows[OP_COUNT] = {
#define OP(id, ...) { OP_TABLE_##id, OP_SLOT_##id, (void *)slot_##id },
#include "ops/libfabric.def"
#undef OP
};

static int future_slot(void)
{
	return MOCK_FUTURE;
}

size_t table_size(enum table table)
{
	size_t last = has(QUIRK_FUTURE) ? MOCK_FUTURE_WORD : 0;

	for_each_op(op)
		if (rows[op].table == (int)table && rows[op].word > last)
			last = rows[op].word;
	return (last + 1) * sizeof(void *);
}

static size_t claimed_size(size_t size)
{
	if (has(QUIRK_SIZE_LARGE))
		return LARGE_SIZE;
	if (has(QUIRK_SIZE_PAST_MAPPING))
		return HUGE_SIZE;
	return has(QUIRK_SIZE_ZERO) ? 0 : size;
}

/* Of the rows that share a slot, the first stands for all. */
void *table_new(enum table table)
{
	const size_t size = table_size(table);
	void **slots = guarded_allocate(has(QUIRK_SIZE_LARGE) ? LARGE_SIZE : size);

	slots[0] = (void *)claimed_size(size);
	for_each_op(op)
		if (rows[op].table == (int)table && !slots[rows[op].word])
			slots[rows[op].word] = rows[op].function;
	if (has(QUIRK_FUTURE))
		slots[MOCK_FUTURE_WORD] = (void *)future_slot;
	if (has(QUIRK_NULLS) && table == TABLE_msg)
		slots[OP_SLOT_msg_sendv] = slots[OP_SLOT_msg_injectdata] = NULL;
	if (has(QUIRK_NULLS) && table == TABLE_fid)
		slots[OP_SLOT_setup_ops_open] = NULL;
	if (has(QUIRK_OPX) && table == TABLE_cntr)
		slots[OP_SLOT_cntr_adderr] = slots[OP_SLOT_cntr_seterr] = NULL;
	return slots;
}

void *table_shared(enum table table)
{
	static void *tables[TABLE_COUNT];

	if (has(QUIRK_NULLS) && (table == TABLE_rma || table == TABLE_collective))
		return NULL;
	if (!tables[table])
		tables[table] = table_new(table);
	return tables[table];
}
