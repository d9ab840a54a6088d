/* A program's own count of its calls, by API name, to compare with lfi's report. */
#ifndef LFI_TESTS_MOCK_LEDGER_H
#define LFI_TESTS_MOCK_LEDGER_H

#include "fixture/fixture.h"

struct tally *ledger_tally(const char *name);
/* Prints `"calls": {...}`. */
void ledger_print(void);

#define NOTED(function, ...) tally_add(ledger_tally(#function), function(__VA_ARGS__), 0)
#define MUST(function, ...) check_result(NOTED(function, __VA_ARGS__), #function)

#endif
