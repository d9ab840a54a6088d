/* lfi arm and lfi disarm */
#include <getopt.h>

#include "base/macros.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/steer.h"

static const char *why_unswitchable(const struct steering *steering,
				    const struct process_rule *share)
{
	(void)steering;
	return share->rule->flags & RULE_SWITCHABLE ? NULL : "add armed=yes to it, and start again";
}

static void store_switch(const struct steering *steering, struct rule_chunk *chunk)
{
	const bool armed = *(const bool *)steering->wish;

	if (RELAXED_LOAD(&chunk->disarmed) == armed)
		RELAXED_ADD(&chunk->switched, 1);
	RELEASE(&chunk->disarmed, !armed);
}

static int switch_main(const struct command *command, int argc, char **argv)
{
	const int letter = getopt_long(argc, argv, ":", &(struct option){ 0 }, NULL);
	const bool armed = command == &arm_command;
	struct steering steering = { .done = armed ? "armed" : "disarmed",
				     .not_done = "switched",
				     .wish = &armed,
				     .why_unfit = why_unswitchable,
				     .store = store_switch };

	if (letter != -1)
		return option_error(command, letter, argv);
	if (optind == argc || argc - optind > 2)
		return usage_error(command, "%s takes the name of a rule, and at most one folder",
				   command->name);
	return steer(&steering, argv[optind], argv[optind + 1]);
}

static int arm_main(int argc, char **argv)
{
	return switch_main(&arm_command, argc, argv);
}

static int disarm_main(int argc, char **argv)
{
	return switch_main(&disarm_command, argc, argv);
}

#define WHERE_AND_STATUS STEERING_HELP "Ends with 1 if no process was switched.\n"

const struct command arm_command = {
	.name = "arm",
	.synopsis = "NAME [DIR]",
	.summary = "switch a rule on in running processes",
	.help = "Starts a rule that has armed=no, or that was disarmed.\n" WHERE_AND_STATUS,
	.run = arm_main,
};

const struct command disarm_command = {
	.name = "disarm",
	.synopsis = "NAME [DIR]",
	.summary = "switch a rule off in running processes",
	.help = "Stops a rule until `lfi arm` starts it again.\n" WHERE_AND_STATUS,
	.run = disarm_main,
};
