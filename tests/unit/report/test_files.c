/* The reader, on real files: folders, things that are no result file, and process states. */
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/summary.h"
#include "results/reader/finish.h"
#include "runtime/proc.h"
#include "sample.h"

static union sample sample;
static struct job job;
static char folder[PATH_MAX];

static int enter_folder(void **state)
{
	const char *temporary = getenv("TMPDIR");

	(void)state;
	snprintf(folder, sizeof(folder), "%s/lfi-test-XXXXXX", temporary ? temporary : "/tmp");
	return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *entry, int type, struct FTW *walk)
{
	(void)entry, (void)type, (void)walk;
	return remove(path);
}

static int leave_folder(void **state)
{
	(void)state;
	job_free(&job);
	return chdir("/") || nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void save(const char *name, size_t length)
{
	const int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	assert_int_equal(write(fd, &sample, length), length);
	close(fd);
}

static const struct process *read_back(void)
{
	save("a.lfi", sample.header.size);
	job_free(&job);
	assert_null(job_read_file(&job, AT_FDCWD, "a.lfi", false));
	return job.processes;
}

static void test_bad_files_are_named_and_the_rest_read(void **state)
{
	(void)state;
	sample_start_rank(&sample, 0);
	save("good.lfi", sample.header.size);
	save("cut.lfi", sample.header.size - 1);
	save("notes.txt", 3);
	assert_int_equal(mkfifo("pipe.lfi", 0600), 0);
	job_read_path(&job, ".");
	job_read_path(&job, "pipe.lfi");
	job_read_path(&job, "missing");
	job_finish(&job);
	assert_int_equal(job.process_count, 1);
	assert_int_equal(job.skipped_count, 4);
	assert_string_equal(job.skipped[0].path, "./cut.lfi");
	assert_contains(job.skipped[1].cause, "not a regular file");
	assert_string_equal(job.skipped[2].path, "missing");
	assert_contains(job.skipped[3].cause, "not a regular file");
}

static void test_a_file_named_twice_counts_once(void **state)
{
	(void)state;
	sample_start_rank(&sample, 0);
	sample_rule(&sample, "once", (struct rule_chunk){ .flags = RULE_APPLIES, .issued = 5 });
	save("a.lfi", sample.header.size);
	job_read_path(&job, ".");
	job_read_path(&job, "a.lfi");
	job_finish(&job);
	assert_int_equal(job.process_count, 1);
	assert_int_equal(job.rules[0]->matched, 5);
}

static void test_a_link_is_followed_only_on_request(void **state)
{
	(void)state;
	sample_start_rank(&sample, 0);
	save("a.lfi", sample.header.size);
	assert_int_equal(symlink("a.lfi", "link.lfi"), 0);
	assert_non_null(job_read_file(&job, AT_FDCWD, "link.lfi", false));
	assert_null(job_read_file(&job, AT_FDCWD, "link.lfi", true));
}

static void test_a_process_runs_while_its_lock_is_held(void **state)
{
	int holder;

	(void)state;
	sample_start(&sample, (struct sample_process){ .pid = getpid(), .flags = RESULT_LOCKED });
	assert_int_equal(read_back()->state, PROCESS_DIED);
	holder = open("a.lfi", O_RDWR);
	assert_int_equal(flock(holder, LOCK_EX | LOCK_NB), 0);
	assert_int_equal(read_back()->state, PROCESS_RUNNING);
	sample.header.flags |= RESULT_EXITED;
	assert_int_equal(read_back()->state, PROCESS_EXITED);
	close(holder);
}

static void test_without_a_lock_a_reused_pid_is_told_apart(void **state)
{
	char boot[64], stat[1024];
	const char *field = stat;
	uint64_t ticks;

	(void)state;
	boot[proc_read_file("/proc/sys/kernel/random/boot_id", boot, sizeof(boot)) - 1] = '\0';
	proc_read_file("/proc/self/stat", stat, sizeof(stat));
	for (int number = 1; number < 22; number++)
		field += strcspn(field, " ") + 1;
	ticks = strtoull(field, NULL, 10);
	sample_start(&sample, (struct sample_process){ .pid = getpid(), .boot_id = boot });
	sample.header.start_ticks = ticks;
	assert_int_equal(read_back()->state, PROCESS_RUNNING);
	sample.header.start_ticks--;
	assert_int_equal(read_back()->state, PROCESS_DIED);
	sample_start(&sample, (struct sample_process){ .pid = getpid(), .boot_id = "earlier" });
	sample.header.start_ticks = ticks;
	assert_int_equal(read_back()->state, PROCESS_DIED);
}

static void test_another_hosts_state_comes_with_a_warning(void **state)
{
	(void)state;
	sample_start(&sample,
		     (struct sample_process){ .host = "far away", .flags = RESULT_LOCKED });
	assert_int_equal(read_back()->state, PROCESS_DIED);
	assert_contains(job.processes[0].warnings[0], "cannot be seen from here");
	sample.header.flags |= RESULT_EXITED;
	assert_int_equal(read_back()->warning_count, 0);
}

static size_t read_sample(void *from, uint64_t offset, void *bytes, size_t length)
{
	memcpy(bytes, (const char *)from + offset, length);
	return length;
}

static void test_a_summary_ignores_rules_for_other_programs(void **state)
{
	char *summary;

	(void)state;
	sample_start_rank(&sample, 3);
	sample_rule(&sample, "for-others", (struct rule_chunk){ 0 });
	sample_calls(&sample, (struct sample_calls){ .op = OP_msg_send, .ok = 2, .size = 8 });
	summary = summary_of(read_sample, &sample);
	assert_contains(summary, "rank 3 of app");
	assert_contains(summary, "fi_send 2 0 0 0 16 B");
	assert_lacks(summary, "for-others");
	free(summary);
	sample.header.version++;
	assert_null(summary_of(read_sample, &sample));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_bad_files_are_named_and_the_rest_read),
		TEST(test_a_file_named_twice_counts_once),
		TEST(test_a_link_is_followed_only_on_request),
		TEST(test_a_process_runs_while_its_lock_is_held),
		TEST(test_without_a_lock_a_reused_pid_is_told_apart),
		TEST(test_another_hosts_state_comes_with_a_warning),
		TEST(test_a_summary_ignores_rules_for_other_programs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
