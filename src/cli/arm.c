/* lfi arm and lfi disarm */
#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/suggest.h"
#include "cli/check.h"
#include "cli/message.h"
#include "cli/runs.h"
#include "output/text/units.h"
#include "results/layout.h"
#include "results/reader/read.h"

struct switching {
	const char *name;
	const char *folder;
	bool armed;
	struct suggestion nearest;
	/* Counts of processes. */
	size_t running;
	size_t switched;
	size_t unswitchable;
	size_t elsewhere;
	size_t failed;
};

/* A write() could be lost where the file system caches it apart from the process's mapping. */
static const char *store_switch(int fd, const struct process *process, uint64_t offset, bool armed)
{
	const size_t length = offset + sizeof(struct rule_chunk);
	struct rule_chunk *chunk;
	struct stat file;
	char *mapping;

	if (fstat(fd, &file) || file.st_dev != process->device || file.st_ino != process->inode ||
	    (size_t)file.st_size < length)
		return "it changed while it was read";
	mapping = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapping == MAP_FAILED)
		return strerror(errno);
	chunk = (struct rule_chunk *)(mapping + offset);
	if (RELAXED_LOAD(&chunk->disarmed) == armed)
		RELAXED_ADD(&chunk->switched, 1);
	RELEASE(&chunk->disarmed, !armed);
	munmap(mapping, length);
	return NULL;
}

static void switch_rule(struct switching *switching, int folder, const char *name,
			const struct process *process, const struct process_rule *share)
{
	const int fd = openat(folder, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	const char *cause = fd < 0 ? strerror(errno)
				   : store_switch(fd, process, share->offset, switching->armed);

	if (fd >= 0)
		close(fd);
	if (cause) {
		tell("cannot write to %s/%s: %s", switching->folder, name, cause);
		switching->failed++;
	} else {
		switching->switched++;
	}
}

static const struct process_rule *find_rule(struct switching *switching,
					    const struct process *process)
{
	for (size_t i = 0; i < process->rule_count; i++) {
		if (span_is(span_of(process->rules[i].rule->name), switching->name))
			return &process->rules[i];
		suggest(&switching->nearest, process->rules[i].rule->name);
	}
	return NULL;
}

static void switch_process(struct switching *switching, int folder, const char *name,
			   const struct process *process)
{
	const struct process_rule *share;

	/* One on another host may be running, though it does not look so from here. */
	if (process->state != PROCESS_RUNNING &&
	    (process->state == PROCESS_EXITED || !process->elsewhere))
		return;
	switching->running += process->state == PROCESS_RUNNING;
	share = find_rule(switching, process);
	if (!share)
		return;
	if (process->elsewhere) {
		tell("%s is from another host; run this command on %s", name, process->host);
		switching->elsewhere++;
	} else if (share->rule->flags & RULE_SWITCHABLE) {
		switch_rule(switching, folder, name, process, share);
	} else {
		switching->unswitchable++;
	}
}

static bool switch_folder(struct switching *switching)
{
	DIR *folder = opendir(switching->folder);

	if (!folder) {
		tell("cannot read the folder %s: %s", switching->folder, strerror(errno));
		return false;
	}
	for (const char *name = next_result_name(folder); name; name = next_result_name(folder)) {
		struct job job = { 0 };
		const char *cause = job_read_file(&job, dirfd(folder), name, false);

		if (cause)
			tell("skipped %s/%s: %s", switching->folder, name, cause);
		else
			switch_process(switching, dirfd(folder), name, job.processes);
		job_free(&job);
	}
	closedir(folder);
	return true;
}

static void explain_no_rule(const struct switching *switching)
{
	if (!switching->running) {
		tell("no running process has a result file in %s", switching->folder);
		return;
	}
	tell("no rule '%s' applies to a running process", switching->name);
	if (*switching->nearest.best)
		tell("did you mean '%s'?", switching->nearest.best);
	else
		tell("`lfi report %s` lists their rules", switching->folder);
}

static int conclude(const struct switching *switching)
{
	if (switching->switched) {
		fputs(switching->armed ? "armed '" : "disarmed '", stdout);
		print_safely(switching->name);
		printf("' in %zu process%s\n", switching->switched,
		       plural(switching->switched, "es"));
	}
	if (switching->unswitchable)
		tell("rule '%s' cannot be switched in %zu process%s: add armed=yes to it, and start again",
		     switching->name, switching->unswitchable,
		     plural(switching->unswitchable, "es"));
	if (switching->unswitchable || switching->failed)
		return EXIT_FAILURE;
	if (!switching->switched && !switching->elsewhere)
		explain_no_rule(switching);
	return switching->switched ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int switch_main(const struct command *command, int argc, char **argv)
{
	const int letter = getopt_long(argc, argv, ":", &(struct option){ 0 }, NULL);
	struct switching switching = { .armed = command == &arm_command };
	char folder[PATH_MAX];

	if (letter != -1)
		return option_error(command, letter, argv);
	if (optind == argc || argc - optind > 2)
		return usage_error(command, "%s takes the name of a rule, and at most one folder",
				   command->name);
	switching.name = argv[optind];
	switching.nearest.word = span_of(switching.name);
	switching.folder = argv[optind + 1] ? argv[optind + 1] : folder;
	if ((!argv[optind + 1] && !choose_folder(folder)) || !switch_folder(&switching))
		return EXIT_FAILURE;
	return conclude(&switching);
}

static int arm_main(int argc, char **argv)
{
	return switch_main(&arm_command, argc, argv);
}

static int disarm_main(int argc, char **argv)
{
	return switch_main(&disarm_command, argc, argv);
}

#define WHERE_AND_STATUS                                                                    \
	"It reaches the processes on this host whose result files are in DIR: by default\n" \
	"the folder of the latest `lfi run`, else the default folder.\n"                    \
	"\n"                                                                                \
	"Ends with 1 if no process was switched.\n"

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
