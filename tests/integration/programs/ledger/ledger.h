/* The program's own account of every libfabric call that it makes, to hold against lfi's. */
#ifndef LFI_TESTS_LEDGER_H
#define LFI_TESTS_LEDGER_H

#include "fixture/fixture.h"

/* No software provider gives this error, so a call that does was failed by a rule. */
#define INJECTED_ERROR FI_ECRC

void ledger_begin(void);
ssize_t ledger_end(const char *name, size_t bytes, ssize_t result);
/* Prints a line with "calls", and for each op its "shortest_ns" and the "errno" it first left. */
void ledger_print(void);

/* Makes and notes a call of @bytes, and makes it again for as long as a rule fails it. */
#define TRY_BYTES(bytes, function, ...)                                            \
	({                                                                         \
		ssize_t tried_;                                                    \
                                                                                   \
		do {                                                               \
			ledger_begin();                                            \
			tried_ = (ssize_t)function(__VA_ARGS__);                   \
		} while (ledger_end(#function, bytes, tried_) == -INJECTED_ERROR); \
		tried_;                                                            \
	})
#define TRY(function, ...) TRY_BYTES(0, function, __VA_ARGS__)
#define MUST_BYTES(bytes, function, ...) \
	check_result(TRY_BYTES(bytes, function, __VA_ARGS__), #function)
#define MUST(function, ...) MUST_BYTES(0, function, __VA_ARGS__)

#define EXPECT(condition) ((condition) ? (void)0 : die("expected %s", #condition))

#endif
