/* lfi ops */
#include <stdio.h>

#include "cli/command.h"
#include "rules/op_names.h"

#define NAME_COLUMN "%-24s"
#define FAMILY_WIDTH 12

static void print_op(enum op op)
{
	const struct op_groups groups = op_groups(op);

	printf(NAME_COLUMN "%-*s", op_infos[op].name, groups.count ? FAMILY_WIDTH : 0,
	       family_name(op_infos[op].family));
	for (size_t i = 0; i < groups.count; i++)
		printf("%s%s", i ? ", " : "", groups.names[i]);
	putchar('\n');
}

static int ops_main(int argc, char **argv)
{
	if (argc > 1)
		return usage_error(&ops_command, "ops takes no argument, but got '%s'", argv[1]);
	printf(NAME_COLUMN "%-*s%s\n", "FUNCTION", FAMILY_WIDTH, "FAMILY", "GROUPS");
	for_each_op(op)
		print_op(op);
	return 0;
}

const struct command ops_command = {
	.name = "ops",
	.synopsis = "",
	.summary = "list every op with its family and groups",
	.help = "Any name in the list may stand in the ops column of a rule; * selects them all.\n",
	.run = ops_main,
};
