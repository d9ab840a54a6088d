#include "loader/mapping.h"

#include <string.h>
#include <sys/mman.h>

#include "intercept/memory/memory.h"
#include "loader/got/got.h"
#include "loader/got/own.h"
#include "loader/ucx.h"
#include "results/writer.h"
#include "runtime/lock.h"

#define REPLACEMENTS 6

/* (symbol, op, return type, parameters, arguments). A missing mremap() target is rubbish. */
/* clang-format off */
#define MMAP(X, symbol)                                                                           \
	X(symbol, mem_mmap, void *, (void *addr, size_t length, int prot, int flags, int fd,      \
				     off_t offset), (addr, length, prot, flags, fd, offset))
#define EACH_SYMBOL(X)                                                                            \
	MMAP(X, mmap)                                                                             \
	MMAP(X, mmap64)                                                                           \
	X(munmap, mem_munmap, int, (void *addr, size_t length), (addr, length))                   \
	X(mremap, mem_mremap, void *, (void *addr, size_t from, size_t to, int flags, void *at),  \
	  (addr, from, to, flags, flags > MREMAP_MAYMOVE ? at : NULL))                            \
	X(madvise, mem_madvise, int, (void *addr, size_t length, int how), (addr, length, how))   \
	X(shmat, mem_shmat, void *, (int id, const void *addr, int flags), (id, addr, flags))     \
	X(shmdt, mem_shmdt, int, (const void *addr), (addr))                                      \
	X(brk, mem_brk, int, (void *addr), (addr))
/* clang-format on */

enum {
#define NUMBER(symbol, ...) SYMBOL_##symbol,
	EACH_SYMBOL(NUMBER) SYMBOL_COUNT
};

static struct got_symbol symbols[SYMBOL_COUNT];
static struct got_set sets[SYMBOL_COUNT];

#define REPLACEMENT(index, symbol, ret, params, args)                                  \
	static ret replace_##symbol##_##index params                                   \
	{                                                                              \
		return pass_##symbol(index, __builtin_return_address(0), UNWRAP args); \
	}

#define DEFINE(symbol, id, ret, params, args)                                                 \
	static ret pass_##symbol(size_t index, const void *caller, UNWRAP params)             \
	{                                                                                     \
		void *next = got_next(&symbols[SYMBOL_##symbol], index);                      \
                                                                                              \
		if (!got_is_on(&sets[SYMBOL_##symbol]))                                       \
			return ((id##_fn)next)args;                                           \
		return (ret)memory_call(OP_##id, &(union arguments){ .id = { UNWRAP args } }, \
					next, caller);                                        \
	}                                                                                     \
	REPLACEMENT(0, symbol, ret, params, args)                                             \
	REPLACEMENT(1, symbol, ret, params, args)                                             \
	REPLACEMENT(2, symbol, ret, params, args)                                             \
	REPLACEMENT(3, symbol, ret, params, args)                                             \
	REPLACEMENT(4, symbol, ret, params, args)                                             \
	REPLACEMENT(5, symbol, ret, params, args)
EACH_SYMBOL(DEFINE)

/* What a provider maps for itself is none of the program's doing. */
static const char *skipped[3];

static void describe(size_t number, const char *name, void *const replacements[REPLACEMENTS])
{
	LOCKED();

	if (sets[number].symbols)
		return;
	skipped[0] = "fi_getinfo";
	skipped[1] = "fi_prov_ini";
	symbols[number].name = name;
	memcpy(symbols[number].replacements, replacements, REPLACEMENTS * sizeof(void *));
	sets[number] =
		(struct got_set){ .symbols = &symbols[number], .count = 1, .skipped = skipped };
}

static void complain_of_unsure_slots(void)
{
	static bool said;

	for (size_t i = 0; i < SYMBOL_COUNT; i++) {
		if (RELAXED_LOAD(&symbols[i].has_unsure_slot))
			complain_once(&said,
				      "a plugin's calls may go unseen: it could bind to either of "
				      "two definitions of %s; set LD_BIND_NOW=1",
				      symbols[i].name);
	}
}

/* Filled in only when needed, which spares every other process their relocation. */
int mapping_start(void)
{
	const struct op_mask wanted = memory_prepare();
	int result = 0;

	/* A signal handler may map memory, on a small stack. */
	if (!op_mask_is_empty(&wanted))
		got_bind_own_slots();
#define START(symbol, id, ...)                                                           \
	if (op_mask_has(&wanted, OP_##id)) {                                             \
		describe(SYMBOL_##symbol, #symbol,                                       \
			 (void *const[]){ replace_##symbol##_0, replace_##symbol##_1,    \
					  replace_##symbol##_2, replace_##symbol##_3,    \
					  replace_##symbol##_4, replace_##symbol##_5 }); \
		result = got_start(&sets[SYMBOL_##symbol]) ?: result;                    \
	}
	EACH_SYMBOL(START)
	complain_of_unsure_slots();
	return op_mask_is_empty(&wanted) ? 0 : ucx_guard_start(sets, SYMBOL_COUNT) ?: result;
}

int mapping_stop(void)
{
	int result = ucx_guard_stop();

	for (size_t i = 0; i < SYMBOL_COUNT; i++) {
		if (got_is_on(&sets[i]))
			result = got_stop(&sets[i]) ?: result;
	}
	return result;
}
