/* lfi log */
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "cli/gather.h"
#include "cli/interrupt.h"
#include "cli/log_files.h"
#include "cli/message.h"
#include "cli/runs.h"
#include "output/log/writer.h"
#include "output/text/page.h"

#define FOLLOW_PAUSE_US 100000
#define FOLLOW_RETRIES 10

struct log {
	const struct log_format *format;
	struct log_writer writer;
	struct log_files files;
	struct timeline timeline;
};

struct title {
	char text[256];
};

static struct title title_of(const struct process *process)
{
	struct title title;
	char rank[32] = "";

	if (process->rank >= 0)
		snprintf(rank, sizeof(rank), "rank %" PRId32 ", ", process->rank);
	snprintf(title.text, sizeof(title.text), "%.64s (%spid %" PRId32 " on %.64s)",
		 process->program, rank, process->pid, process->host);
	return title;
}

/* Overwrites from before the first reading are not blamed on following too slowly. */
static void add_file(struct log *log, struct log_file *file)
{
	if (!file->was_followed && log->format->add)
		log->timeline.out_of_memory |= !log->format->add(&log->writer, &file->recording);
	timeline_add(&log->timeline, &file->recording);
	if (!file->was_followed)
		file->told_overwritten = file->recording.progress.overwritten;
	file->was_followed = true;
}

static void tell_news(struct log *log, struct log_file *file)
{
	const struct recording *recording = &file->recording;
	const uint64_t lost = recording->progress.overwritten - file->told_overwritten;

	if (log->timeline.follows && lost)
		tell("fell behind %s: %" PRIu64 " record%s overwritten unread",
		     title_of(recording->process).text, lost, lost == 1 ? " was" : "s were");
	file->told_overwritten = recording->progress.overwritten;
	if (recording->failure && !file->told_failure) {
		tell("skipped the rest of %s: %s", file->path, recording->failure);
		file->told_failure = log->files.incomplete = true;
	}
}

/* Writes all that is new. Returns whether more may come. */
static bool write_round(struct log *log)
{
	struct timeline_entry entry;
	bool more;

	log_files_scan(&log->files);
	more = !log->files.count;
	for (size_t i = 0; i < log->files.count; i++)
		if (log->files.items[i]->state == LOG_FILE_OPEN)
			add_file(log, log->files.items[i]);
	while (!was_interrupted() && !ferror(stdout) && timeline_next(&log->timeline, &entry))
		log->timeline.out_of_memory |= !log->format->write(&log->writer, &entry);
	fflush(stdout);
	for (size_t i = 0; i < log->files.count; i++) {
		struct log_file *file = log->files.items[i];

		more |= file->state == LOG_FILE_NEW;
		if (file->state != LOG_FILE_OPEN)
			continue;
		tell_news(log, file);
		more |= !file->recording.failure &&
			file->recording.process->state == PROCESS_RUNNING;
	}
	return more;
}

/* The last process may have started another as it ended, so it takes two idle rounds to stop. */
static void follow(struct log *log)
{
	catch_interrupts();
	for (unsigned int round = 0, idle = 0; !was_interrupted() && !ferror(stdout); round++) {
		idle = write_round(log) ? 0 : idle + 1;
		if (idle == 2)
			break;
		if (!round && !log->files.count)
			tell("waiting for a process to start");
		usleep(FOLLOW_PAUSE_US);
	}
}

static void tell_totals(const struct log_files *files)
{
	size_t open = 0, rings = 0;

	for (size_t i = 0; i < files->count; i++) {
		const struct recording *recording = &files->items[i]->recording;
		const struct process *process = recording->process;

		if (files->items[i]->state != LOG_FILE_OPEN)
			continue;
		open++;
		for (size_t j = 0; j < process->warning_count; j++)
			tell("%s: %s", title_of(process).text, process->warnings[j]);
		if (!recording->ring_offset)
			continue;
		rings++;
		tell("%s, %s: %" PRIu64 " record%s read, %" PRIu64 " overwritten, %" PRIu64
		     " unfinished",
		     title_of(process).text, process_state_name(process->state),
		     recording->progress.whole, plural(recording->progress.whole, "s"),
		     recording->progress.overwritten, recording->progress.unfinished);
	}
	if (rings)
		return;
	tell("nothing was recorded: %s", open ? "no file has a ring" : "there is no result file");
	fputs("  hint: run the program with a rule such as '* * * * record'\n", stderr);
}

static void tell_coverage(const struct log_coverage *coverage)
{
	if (coverage->lacks_sites)
		tell("the trace has no call sites, for lack of `profile`");
	if (coverage->lacks_tracking)
		tell("the trace has no arrows and no outstanding ops, for lack of `track`");
	else if (coverage->sends)
		tell("arrows for %" PRIu64 " of %" PRIu64 " send%s%s", coverage->arrows,
		     coverage->sends, plural(coverage->sends, "s"),
		     coverage->arrows < coverage->sends ? ": the rest have no certain receive"
							: "");
	if (coverage->lacks_sites || coverage->lacks_tracking)
		fputs("  hint: run the program with the rule '* * * * record,track,profile'\n",
		      stderr);
	if (coverage->lacks_records)
		fputs("  hint: a process whose records were overwritten has no arrows; raise LFI_RING\n",
		      stderr);
	else if (coverage->has_too_many_sends)
		fputs("  hint: lfi matches about a million messages; give it fewer files\n",
		      stderr);
}

/* Peers and call sites take all files together, as they are by now. */
static void finish_format(struct log *log)
{
	const char **paths = calloc(log->files.count + 1, sizeof(*paths));
	struct job job = { 0 };
	size_t count = 0;

	for (size_t i = 0; paths && i < log->files.count; i++) {
		const struct log_file *file = log->files.items[i];

		if (file->state == LOG_FILE_OPEN && !file->recording.failure)
			paths[count++] = file->path;
	}
	gather_results(&job, paths, count);
	log->files.incomplete |= job.skipped_count != 0;
	if (!log->format->finish(&log->writer, &job) || !paths || job.out_of_memory)
		log->timeline.out_of_memory = true;
	job_free(&job);
	free((void *)paths);
	for (size_t i = 0; i < log->files.count; i++)
		if (log->files.items[i]->state == LOG_FILE_OPEN)
			tell_news(log, log->files.items[i]);
}

static int write_log(struct log *log)
{
	bool complete;

	if (log->timeline.follows)
		follow(log);
	else
		write_round(log);
	if (log->format->finish)
		finish_format(log);
	if (fflush(stdout) == 0 && !ferror(stdout)) {
		tell_totals(&log->files);
		tell_coverage(&log->writer.coverage);
	}
	if (log->timeline.out_of_memory)
		tell("there is not enough memory: records are missing");
	complete = !log->files.incomplete && !log->timeline.out_of_memory;
	timeline_free(&log->timeline);
	log_files_free(&log->files);
	return complete ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const struct log_format *find_format(const char *name)
{
	static const struct log_format *const formats[] = { &log_text, &log_json, &log_perfetto };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (strcasecmp(formats[i]->name, name) == 0)
			return formats[i];
	usage_error(&log_command, "there is no format '%s'; the formats are text, json, perfetto",
		    name);
	return NULL;
}

static int log_main(int argc, char **argv)
{
	static const struct option known[] = {
		{ "follow", no_argument, NULL, 'F' },
		{ "format", required_argument, NULL, 'f' },
		{ 0 },
	};
	struct log log = { .format = &log_text, .writer.stream = stdout };
	char folder[PATH_MAX];
	const char *const chosen[] = { folder };
	int letter;

	while ((letter = getopt_long(argc, argv, ":Ff:", known, NULL)) != -1) {
		if (letter == 'F')
			log.timeline.follows = true;
		else if (letter == 'f')
			log.format = find_format(optarg);
		else
			return option_error(&log_command, letter, argv);
		if (!log.format)
			return EXIT_USAGE;
	}
	if (optind == argc && !choose_folder(folder))
		return EXIT_FAILURE;
	log.files.paths = optind < argc ? (const char *const *)argv + optind : chosen;
	log.files.path_count = optind < argc ? (size_t)(argc - optind) : 1;
	log.files.retries = log.timeline.follows ? FOLLOW_RETRIES : 0;
	return write_log(&log);
}

const struct command log_command = {
	.name = "log",
	.synopsis = "[--follow] [--format text|json|perfetto] [DIR|FILE]...",
	.summary = "print the recorded calls of all processes, merged by time",
	.help = "Prints the calls and completions that `record` rules kept, oldest first. Without\n"
		"DIR or FILE, it reads the folder of the latest `lfi run`, else the default folder.\n"
		"\n"
		"  -F, --follow         keep printing, until all processes have ended or Ctrl-C\n"
		"  -f, --format FORMAT  text (the default), json (an object on each line), or\n"
		"                       perfetto (a timeline for ui.perfetto.dev; it shows most\n"
		"                       under the rule '* * * * record,track,profile')\n"
		"\n"
		"How many records each process lost is said on stderr. A file that cannot be read\n"
		"is named and skipped, and the exit status is 1.\n",
	.run = log_main,
};
