/*
 * Uses libfabric rightly and wrongly, as a test spells it out. Each argument is a scene: steps of
 * the form `STEP NAME=VALUE ...`, with `;` between them. A step is a word of `steps` below, or a
 * data call without its `fi_`. `loop n=N` repeats what lies before the next `again`.
 *
 * Each scene has a process, and so a result file, of its own. They are forked, since libfabric is
 * slow to start. A line of JSON gives the pid, what the steps noted, and the status.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "misuse.h"

char *memory;

static void read_error(void)
{
	/* Newer API versions write a longer entry than these headers know. */
	struct fi_cq_err_entry entries[2] = { 0 };

	CHECK(fi_cq_readerr(node_argument()->cq, entries, 0));
}

/* Until n= completions have come, or with error=1 until an error is announced. */
static void await_completions(void)
{
	const uint64_t deadline = deadline_from_now();
	const bool wants_error = argument_number("error", 0);
	struct fid_cq *cq = node_argument()->cq;

	for (uint64_t left = argument_number("n", 1); left;) {
		struct fi_cq_tagged_entry entry;
		const ssize_t result = fi_cq_read(cq, &entry, 1);

		if (result == (wants_error ? -FI_EAVAIL : 1))
			left--;
		else if (result != -FI_EAGAIN)
			die("fi_cq_read gave %zd", result);
		check_deadline(deadline, "a completion");
	}
}

static void poll_queue(void)
{
	struct fi_cq_tagged_entry entry;

	for (uint64_t left = argument_number("n", 1); left; left--)
		fi_cq_read(node_argument()->cq, &entry, 1);
}

static void block_on_queue(void)
{
	struct fi_cq_tagged_entry entry;

	fi_cq_sread(node_argument()->cq, &entry, 1, NULL, (int)argument_number("ms", 1));
}

static void signal_queue(void)
{
	fi_cq_signal(node_argument()->cq);
}

static void await_counter(void)
{
	const uint64_t threshold = argument_number("n", 1);
	const int result = fi_cntr_wait(node_argument()->counter, threshold, 20000);

	if (threshold)
		check_result(result, "fi_cntr_wait");
}

static void change_byte(void)
{
	memory[argument_number("at", 0)]++;
}

static void unmap_page(void)
{
	CHECK(munmap(memory + argument_number("at", 0), (size_t)getpagesize()));
}

static void note_resident_memory(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	char line[256];

	if (!file || !fgets(line, sizeof(line), file))
		die("cannot read statm");
	fclose(file);
	printf("%ld, ", strtol(strchr(line, ' '), NULL, 10) * getpagesize());
}

static void end_normally(void)
{
	exit(0);
}

static void run_step(const char *name)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} steps[] = {
		{ "open", open_node },
		{ "connect", open_connected },
		{ "enable", enable_node },
		{ "close_ep", close_endpoint },
		{ "close_cq", close_queue },
		{ "insert", insert_peer },
		{ "remove", remove_peer },
		{ "reg", register_region },
		{ "close_mr", close_region },
		{ "cancel", cancel },
		{ "wait", await_completions },
		{ "readerr", read_error },
		{ "poll", poll_queue },
		{ "sread", block_on_queue },
		{ "signal", signal_queue },
		{ "count", await_counter },
		{ "change", change_byte },
		{ "unmap", unmap_page },
		{ "hold", hold },
		{ "resident", note_resident_memory },
		{ "exit", end_normally },
		{ "abort", abort },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(steps); i++) {
		if (strcmp(steps[i].name, name) == 0) {
			steps[i].run();
			return;
		}
	}
	if (!post(name))
		die("unknown step '%s'", name);
}

static void play(const char *scene)
{
	const char *loop = NULL;
	uint64_t rounds = 0;

	while (*scene) {
		const size_t length = strcspn(scene, ";");
		char text[512], *words[LIST_LIMIT], *rest;
		int count = 0;

		snprintf(text, sizeof(text), "%.*s", (int)length, scene);
		scene += length + (scene[length] == ';');
		for (char *word = strtok_r(text, " ", &rest); word && count < LIST_LIMIT;
		     word = strtok_r(NULL, " ", &rest))
			words[count++] = word;
		if (!count)
			continue;
		arguments_init(count, words);
		if (strcmp(words[0], "loop") == 0) {
			loop = scene;
			rounds = argument_number("n", 1);
		} else if (strcmp(words[0], "again") != 0) {
			beside_held(run_step, words[0]);
		} else if (loop && --rounds) {
			scene = loop;
		}
		arguments_done();
	}
}

int main(int count, char **scenes)
{
	const struct rlimit no_core = { 0 };
	struct fi_info *offers;

	setvbuf(stdout, NULL, _IONBF, 0);
	setrlimit(RLIMIT_CORE, &no_core);
	memory = mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		      0);
	if (memory == MAP_FAILED)
		die("out of memory");
	CHECK(fi_getinfo(USUAL_API, NULL, NULL, FI_PROV_ATTR_ONLY, NULL, &offers));
	fi_freeinfo(offers);
	/* A library of the psm provider would turn these into an exit status. */
	signal(SIGABRT, SIG_DFL);
	signal(SIGSEGV, SIG_DFL);
	for (int i = 1; i < count; i++) {
		int status;
		pid_t child;

		printf("{\"noted\": [");
		child = (pid_t)CHECK(fork());
		if (!child) {
			play(scenes[i]);
			_exit(0);
		}
		CHECK(waitpid(child, &status, 0));
		printf("null], \"pid\": %d, \"status\": %d}\n", child,
		       WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status));
	}
	return 0;
}
