#include "cli/steer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/suggest.h"
#include "cli/check.h"
#include "cli/message.h"
#include "cli/runs.h"
#include "output/text/units.h"
#include "results/reader/read.h"

/* One pass over the folder. */
struct round {
	const struct steering *steering;
	const char *name;
	const char *folder;
	bool is_rehearsal;   /* it only looks for unfit rules */
	char objection[256]; /* to the first of those */
	struct suggestion nearest;
	/* Counts of processes. */
	size_t running;
	size_t changed;
	size_t unfit;
	size_t elsewhere;
	size_t failed;
};

/* A write() could be lost where the file system caches it apart from the process's mapping. */
static const char *store(const struct steering *steering, int fd, const struct process *process,
			 uint64_t offset)
{
	const size_t length = offset + sizeof(struct rule_chunk);
	struct stat file;
	char *mapping;

	if (fstat(fd, &file) || file.st_dev != process->device || file.st_ino != process->inode ||
	    (size_t)file.st_size < length)
		return "it changed while it was read";
	mapping = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapping == MAP_FAILED)
		return strerror(errno);
	steering->store(steering, (struct rule_chunk *)(mapping + offset));
	munmap(mapping, length);
	return NULL;
}

static void change_rule(struct round *round, int folder, const char *name,
			const struct process *process, const struct process_rule *share)
{
	const int fd = openat(folder, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	const char *cause =
		fd < 0 ? strerror(errno) : store(round->steering, fd, process, share->offset);

	if (fd >= 0)
		close(fd);
	if (cause) {
		tell("cannot write to %s/%s: %s", round->folder, name, cause);
		round->failed++;
	} else {
		round->changed++;
	}
}

static const struct process_rule *find_rule(struct round *round, const struct process *process)
{
	for (size_t i = 0; i < process->rule_count; i++) {
		if (span_is(span_of(process->rules[i].rule->name), round->name))
			return &process->rules[i];
		suggest(&round->nearest, process->rules[i].rule->name);
	}
	return NULL;
}

static void visit_process(struct round *round, int folder, const char *name,
			  const struct process *process)
{
	const struct process_rule *share;
	const char *objection;

	/* One on another host may be running, though it does not look so from here. */
	if (process->state != PROCESS_RUNNING &&
	    (process->state == PROCESS_EXITED || !process->elsewhere))
		return;
	round->running += process->state == PROCESS_RUNNING;
	share = find_rule(round, process);
	if (!share || (process->elsewhere && round->is_rehearsal))
		return;
	if (process->elsewhere) {
		tell("%s is from another host; run this command on %s", name, process->host);
		round->elsewhere++;
		return;
	}
	objection = round->steering->why_unfit(round->steering, share);
	if (objection && !round->unfit++)
		snprintf(round->objection, sizeof(round->objection), "%s", objection);
	if (!objection && !round->is_rehearsal)
		change_rule(round, folder, name, process, share);
}

static bool visit_folder(struct round *round)
{
	DIR *folder = opendir(round->folder);

	if (!folder) {
		tell("cannot read the folder %s: %s", round->folder, strerror(errno));
		return false;
	}
	for (const char *name = next_result_name(folder); name; name = next_result_name(folder)) {
		struct job job = { 0 };
		const char *cause = job_read_file(&job, dirfd(folder), name, false);

		if (!cause)
			visit_process(round, dirfd(folder), name, job.processes);
		else if (!round->is_rehearsal)
			tell("skipped %s/%s: %s", round->folder, name, cause);
		job_free(&job);
	}
	closedir(folder);
	return true;
}

static void explain_no_rule(const struct round *round)
{
	if (!round->running) {
		tell("no running process has a result file in %s", round->folder);
		return;
	}
	tell("no rule '%s' applies to a running process", round->name);
	if (*round->nearest.best)
		tell("did you mean '%s'?", round->nearest.best);
	else
		tell("`lfi report %s` lists their rules", round->folder);
}

static int conclude(const struct round *round)
{
	if (round->changed) {
		printf("%s '", round->steering->done);
		print_safely(round->name);
		printf("' in %zu process%s\n", round->changed, plural(round->changed, "es"));
	}
	if (round->unfit)
		tell("rule '%s' cannot be %s in %zu process%s: %s", round->name,
		     round->steering->not_done, round->unfit, plural(round->unfit, "es"),
		     round->objection);
	if (round->unfit || round->failed)
		return EXIT_FAILURE;
	if (!round->changed && !round->elsewhere)
		explain_no_rule(round);
	return round->changed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int steer(const struct steering *steering, const char *name, const char *folder)
{
	char chosen[PATH_MAX];
	struct round round = { .steering = steering,
			       .name = name,
			       .folder = folder ? folder : chosen,
			       .nearest.word = span_of(name) };
	struct round rehearsal = round;

	rehearsal.is_rehearsal = true;
	if ((!folder && !choose_folder(chosen)) ||
	    (steering->is_all_or_none && !visit_folder(&rehearsal)))
		return EXIT_FAILURE;
	if (rehearsal.unfit)
		return conclude(&rehearsal);
	return visit_folder(&round) ? conclude(&round) : EXIT_FAILURE;
}
