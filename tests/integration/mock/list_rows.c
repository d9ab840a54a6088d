/* Prints the op table, and the slots that it leaves out, as lines of JSON. */
#include <stdio.h>

int main(void)
{
#define TABLE(id, type, last)                                                                 \
	puts("{\"table\": \"" #id "\", \"type\": \"" #type "\", \"last_mandatory\": \"" #last \
	     "\"}");
#include "ops/tables.def"
#define OP(id, family, group, table, slot, name, ...) \
	puts("{\"table\": \"" #table "\", \"slot\": \"" #slot "\", \"op\": \"" name "\"}");
#define LEFT_OUT(table, slot, reason) \
	puts("{\"table\": \"" #table "\", \"slot\": \"" #slot "\", \"reason\": \"" reason "\"}");
#include "ops/libfabric.def"
#undef OP
	return 0;
}
