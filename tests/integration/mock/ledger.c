#include "ledger.h"

#include <stdio.h>
#include <string.h>

static struct {
	const char *name;
	struct tally tally;
} rows[LIST_LIMIT];
static size_t row_count;

struct tally *ledger_tally(const char *name)
{
	for (size_t i = 0; i < row_count; i++)
		if (strcmp(rows[i].name, name) == 0)
			return &rows[i].tally;
	if (row_count == LIST_LIMIT)
		die("too many kinds of call");
	rows[row_count].name = name;
	return &rows[row_count++].tally;
}

void ledger_print(void)
{
	printf("\"calls\": {");
	for (size_t i = 0; i < row_count; i++) {
		printf("%s", i ? ", " : "");
		tally_print(rows[i].name, &rows[i].tally);
	}
	printf("}");
}
