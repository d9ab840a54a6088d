#include "loader/forward.h"

enum {
	SYMBOL_getinfo,
	SYMBOL_fabric,
	SYMBOL_fabric2,
	SYMBOL_COUNT
};

static struct got_symbol symbols[SYMBOL_COUNT];

#define FORWARDER(index, name, type, params, args)                                \
	static int forward_##name##_##index params                                \
	{                                                                         \
		const type real = (type)got_next(&symbols[SYMBOL_##name], index); \
                                                                                  \
		return FORWARD(name, real, __builtin_return_address(0), args);    \
	}
#define ADDRESS(index, name) (void *)forward_##name##_##index,

/* clang-format off */
#define EACH_INDEX(X, ...)                                                              \
	X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(2, __VA_ARGS__) X(3, __VA_ARGS__)         \
	X(4, __VA_ARGS__) X(5, __VA_ARGS__) X(6, __VA_ARGS__) X(7, __VA_ARGS__)         \
	X(8, __VA_ARGS__) X(9, __VA_ARGS__) X(10, __VA_ARGS__) X(11, __VA_ARGS__)       \
	X(12, __VA_ARGS__) X(13, __VA_ARGS__) X(14, __VA_ARGS__) X(15, __VA_ARGS__)

EACH_INDEX(FORWARDER, SIGNATURE_GETINFO)
EACH_INDEX(FORWARDER, SIGNATURE_FABRIC)
EACH_INDEX(FORWARDER, SIGNATURE_FABRIC2)

#define SYMBOL(id) \
	[SYMBOL_##id] = { .name = "fi_" #id, .replacements = { EACH_INDEX(ADDRESS, id) }, .has_copies = true }

static struct got_symbol symbols[SYMBOL_COUNT] = { SYMBOL(getinfo), SYMBOL(fabric), SYMBOL(fabric2) };
/* clang-format on */

struct got_set forward_set = { .symbols = symbols, .count = SYMBOL_COUNT };
