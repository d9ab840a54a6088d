#include <stdlib.h>

#include "base/clock.h"
#include "output/report.h"
#include "results/reader/finish.h"
#include "sample.h"

#define WALL_NS (10 * NS_PER_S)
#define FRAME(module, address) ((uint64_t)(module) << FRAME_ADDRESS_BITS | (address))

static union sample sample;
static struct job job;
static size_t lookups;

static const struct location *locate(const struct code_address *code)
{
	static struct source_frame entry = { "pmpi_allreduce_f08_", NULL, 0 };
	static struct source_frame caller = { "residual", "/src/solver.c", 88 };
	static const struct location in_mpi = { .frames = &entry, .frame_count = 1 };
	static const struct location in_app = { .frames = &caller, .frame_count = 1 };

	lookups++;
	return code->address == 0x200 ? &in_app : &in_mpi;
}

static void add_module(uint32_t index, const char *path)
{
	sample_chunk(&sample, CHUNK_MODULE, &(struct module_chunk){ .index = index },
		     sizeof(struct module_chunk), path, strlen(path) + 1);
}

/* Odd ranks number their modules the other way round. */
static struct stack_chunk *start_rank(int32_t rank, const char *program, uint64_t percent)
{
	const uint64_t waiting_ns = WALL_NS / 100 * percent;
	const struct thread_chunk thread = { .waiting_ns = waiting_ns, .stack = 1 };
	const struct stack_chunk stack = { .index = 1, .frame_count = 2, .waiting_ns = waiting_ns };
	const uint64_t frames[] = { FRAME(1 + rank % 2, 0x100), FRAME(2 - rank % 2, 0x200) };

	sample_start(&sample, (struct sample_process){
				      .program = program, .rank = rank, .flags = RESULT_EXITED });
	sample.header.exited_ns = WALL_NS;
	sample_chunk(&sample, CHUNK_THREAD, &thread, sizeof(thread), "", 0);
	add_module(1, rank % 2 ? "/bin/app" : "/lib/libmpi.so.12");
	add_module(2, rank % 2 ? "/lib/libmpi.so.12" : "/bin/app");
	return sample_chunk(&sample, CHUNK_STACK, &stack, sizeof(stack), frames, sizeof(frames));
}

static void add_rank(const char *program, uint64_t percent)
{
	start_rank((int32_t)job.process_count, program, percent);
	sample_read(&job, &sample);
}

static const char *report(void)
{
	static char *text;

	free(text);
	lookups = 0;
	job.locate = locate;
	job_finish(&job);
	text = report_text_string(&job, &(struct report_options){ 0 });
	job_free(&job);
	return text;
}

static void test_a_rank_that_waits_far_less_is_the_straggler(void **state)
{
	(void)state;
	add_rank("app", 80);
	add_rank("app", 4);
	assert_contains(report(), "rank 1 is probably the straggler: it waits 4% of the time, and "
				  "the other 80%");
}

static void test_no_straggler_among_equals_strangers_or_an_even_spread(void **state)
{
	(void)state;
	add_rank("app", 80);
	add_rank("app", 60);
	assert_lacks(report(), "straggler");
	add_rank("app", 15);
	add_rank("app", 1);
	assert_lacks(report(), "straggler");
	add_rank("server", 80);
	add_rank("client", 4);
	assert_lacks(report(), "straggler");
	for (uint64_t percent = 0; percent <= 100; percent++)
		add_rank("app", percent);
	assert_lacks(report(), "straggler");
}

static void test_2000_ranks_take_a_few_rows_and_one_lookup_of_their_stack(void **state)
{
	const char *text;

	(void)state;
	for (uint64_t rank = 0; rank < 2000; rank++)
		add_rank("app", rank / 4 == 300 ? 3 : 71 + rank % 9);
	text = report();
	assert_contains(text, "ranks 1200..1203 are probably the stragglers");
	assert_contains(text, "3% 4 ranks 1200..1203 71% .. 79% 1,996 ranks 0..1199, 1204..1999");
	assert_contains(text, "75% 3% .. 79% MPI_Allreduce residual (solver.c:88)");
	assert_in_range(lookups, 1, 20);
}

static void test_a_damaged_stack_is_refused(void **state)
{
	(void)state;
	start_rank(0, "app", 1)->frame_count = 3;
	assert_contains(sample_try(&job, &sample), "a stack is longer than its chunk");
	*(uint64_t *)(start_rank(0, "app", 1) + 1) = FRAME(3, 0x100);
	assert_contains(sample_try(&job, &sample), "a module that does not precede it");
	job_free(&job);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_rank_that_waits_far_less_is_the_straggler),
		cmocka_unit_test(test_no_straggler_among_equals_strangers_or_an_even_spread),
		cmocka_unit_test(test_2000_ranks_take_a_few_rows_and_one_lookup_of_their_stack),
		cmocka_unit_test(test_a_damaged_stack_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
