/* lfi top */
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/gather.h"
#include "cli/interrupt.h"
#include "cli/message.h"
#include "cli/runs.h"
#include "cli/top/screen.h"
#include "cli/why/second_look.h"
#include "output/unicode.h"

#define FIRST_INTERVAL_NS (250 * NS_PER_MS)
#define INTERVAL_NS NS_PER_S

static void look_again(struct samples *samples, const char *path)
{
	samples_take(samples, path);
	compare_looks(&samples->now, &samples->before);
}

/* This and show_live() return false if memory ran out. */
static bool print_snapshot(struct samples *samples, const char *path)
{
	struct frame frame;
	bool complete;

	if (job_may_be_live(&samples->now)) {
		usleep(FIRST_INTERVAL_NS / NS_PER_US);
		look_again(samples, path);
	}
	complete = frame_build(&frame, samples, path, environment_is_utf8());
	puts(frame.summary);
	if (*frame.verdict)
		puts(frame.verdict);
	for (const struct pane *pane = frame.panes; complete && pane < frame.panes + PANE_COUNT;
	     pane++) {
		printf("\n%s\n", pane->heading);
		for (size_t i = 0; i < pane->line_count; i++)
			puts(pane->lines[i]);
	}
	frame_free(&frame);
	return complete;
}

static bool show_live(struct view *view, struct samples *samples, const char *path)
{
	for (uint64_t interval = FIRST_INTERVAL_NS;; interval = INTERVAL_NS) {
		struct frame frame;
		const bool complete = frame_build(&frame, samples, path, view->utf8);
		const bool goes_on =
			complete && view_show(view, &frame, clock_monotonic() + interval);

		frame_free(&frame);
		if (!goes_on) {
			view_close(view);
			return complete;
		}
		look_again(samples, path);
	}
}

static int show(const char *path)
{
	struct samples samples = { 0 };
	struct view view = { 0 };
	bool complete, is_live = isatty(STDOUT_FILENO);

	if (access(path, R_OK)) {
		tell("cannot read %s: %s", path, strerror(errno));
		return EXIT_FAILURE;
	}
	samples_take(&samples, path);
	if (is_live)
		catch_interrupts();
	if (is_live && !view_open(&view)) {
		tell("printing one snapshot, as TERM names no terminal that can show a live view");
		is_live = false;
	}
	complete = is_live ? show_live(&view, &samples, path) : print_snapshot(&samples, path);
	fflush(stdout);
	if (!complete)
		tell("there is not enough memory for the view");
	tell_skipped(&samples.now);
	complete = complete && !samples.now.skipped_count;
	samples_free(&samples);
	return complete ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int top_main(int argc, char **argv)
{
	static const struct option known[] = { { 0 } };
	const int letter = getopt_long(argc, argv, ":", known, NULL);
	char folder[PATH_MAX];

	if (letter != -1)
		return option_error(&top_command, letter, argv);
	if (argc - optind > 1)
		return usage_error(&top_command, "it watches one folder, not %d", argc - optind);
	if (optind < argc)
		return show(argv[optind]);
	return choose_folder(folder) ? show(folder) : EXIT_FAILURE;
}

const struct command top_command = {
	.name = "top",
	.synopsis = "[DIR]",
	.summary = "watch a running job: rates, errors and outstanding operations",
	.help = "Shows what each process waits for (under a `track` rule), and its calls per second,\n"
		"retries, errors and injected faults. Without DIR, it watches the folder of the\n"
		"latest `lfi run`, else the default folder.\n"
		"\n"
		"Tab chooses a pane; the arrows, PgUp, PgDn, Home and End scroll it; q quits.\n"
		"If stdout is no terminal, it prints one snapshot.\n",
	.run = top_main,
};
