/* The rank, the job's size and its name, from the variables of launchers inside each other. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../unit.h"
#include "base/launchers.h"

#define BATCH "SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=2 "
#define STEP BATCH "SLURM_PROCID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 "
#define PMIX_STEP STEP "PMIX_RANK=1 PMIX_NAMESPACE=slurm.pmix.7.0 "
#define PMI2_STEP STEP "PMI_RANK=1 PMI_SIZE=2 PMI_JOBID=7.0 "
#define HYDRA "PMI_RANK=3 PMI_SIZE=4 MPI_LOCALRANKID=1 "
#define OPEN_MPI "OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=4 PMIX_RANK=3 PMIX_NAMESPACE=99 "
#define TORCHRUN "RANK=5 LOCAL_RANK=1 WORLD_SIZE=8 "
#define FLUX "FLUX_TASK_RANK=2 FLUX_JOB_SIZE=3 FLUX_JOB_ID=f2 "
#define JSRUN "JSM_NAMESPACE_RANK=4 JSM_NAMESPACE_SIZE=6 PMIX_RANK=4 PMIX_NAMESPACE=12 "

/* A later variable replaces an earlier one, as an inner launcher's does. */
static void assert_place(const char *variables, const char *expected)
{
	char *words = strdup(variables), *rest = words, found[64];
	struct job_place place;

	clearenv();
	for (char *word = strsep(&rest, " "); word && *word; word = strsep(&rest, " "))
		putenv(word);
	place = job_place_from_environment();
	snprintf(found, sizeof(found), "%d of %u, %s", place.rank, place.size,
		 !place.is_one_of_several ? "alone"
		 : place.job_names[0]	  ? place.job_names[0]
					  : "unnamed");
	clearenv();
	free(words);
	assert_string_equal(found, expected);
}

static void test_each_launcher_gives_what_it_knows(void **state)
{
	(void)state;
	assert_place("", "-1 of 0, alone");
	assert_place(BATCH, "0 of 0, alone");
	assert_place(STEP, "1 of 2, 7");
	assert_place(PMIX_STEP, "1 of 2, 7");
	assert_place(PMI2_STEP, "1 of 2, 7");
	assert_place(HYDRA, "3 of 4, unnamed");
	assert_place(OPEN_MPI, "3 of 4, 99");
	assert_place(TORCHRUN, "5 of 8, alone");
	assert_place(FLUX, "2 of 3, f2");
	assert_place(JSRUN, "4 of 6, 12");
	assert_place("PALS_RANKID=5 PALS_APID=a PMI_RANK=5", "5 of 0, a");
	assert_place("LSF_PM_TASKID=1", "0 of 0, alone");
	assert_place("LSF_PM_TASKID=0", "-1 of 0, alone");
}

static void test_the_innermost_launcher_wins(void **state)
{
	(void)state;
	assert_place(PMIX_STEP TORCHRUN, "5 of 8, 7");
	assert_place(OPEN_MPI TORCHRUN, "5 of 8, 99");
	assert_place("LSF_PM_TASKID=2 " TORCHRUN, "5 of 8, alone");
	assert_place(PMIX_STEP HYDRA, "3 of 4, unnamed");
	assert_place(PMI2_STEP HYDRA, "3 of 4, 7.0");
	assert_place(PMI2_STEP OPEN_MPI, "3 of 4, 99");
	assert_place(PMI2_STEP "PMIX_RANK=3 PMIX_NAMESPACE=prterun-a-1@1", "3 of 0, prterun-a-1@1");
	assert_place(BATCH "PALS_RANKID=5", "5 of 0, unnamed");
	assert_place("PMIX_RANK=0 " FLUX, "2 of 3, f2");
	assert_place(FLUX HYDRA, "3 of 4, unnamed");
	assert_place("LSF_PM_TASKID=2 " OPEN_MPI, "3 of 4, 99");
}

static void test_a_step_does_not_keep_the_rank_of_the_step_around_it(void **state)
{
	(void)state;
	assert_place(PMIX_STEP "SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4", "3 of 4, 7");
	assert_place(PMI2_STEP "SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4", "3 of 4, 7");
}

static void test_a_container_may_keep_only_the_protocols_variables(void **state)
{
	(void)state;
	assert_place("PMIX_RANK=1 PMIX_NAMESPACE=slurm.pmix.7.0", "1 of 0, slurm.pmix.7.0");
}

static void test_a_stray_rank_gives_way(void **state)
{
	(void)state;
	assert_place("RANK=high", "-1 of 0, alone");
	assert_place("RANK=9", "9 of 0, alone");
	assert_place("RANK=9 WORLD_SIZE=10 " STEP, "1 of 2, 7");
	assert_place("RANK=9 " BATCH, "0 of 0, alone");
	assert_place("RANK=0 LOCAL_RANK=0 WORLD_SIZE=1 " OPEN_MPI, "3 of 4, 99");
	assert_place("RANK=0 LOCAL_RANK=0 " OPEN_MPI, "3 of 4, 99");
	assert_place("RANK=0 LOCAL_RANK=0 WORLD_SIZE=1 PALS_RANKID=5 PALS_APID=a", "5 of 0, a");
	assert_place("RANK=0 LOCAL_RANK=0 WORLD_SIZE=2 " STEP, "1 of 2, 7");
	assert_place("RANK=0 LOCAL_RANK=0 WORLD_SIZE=2 TORCHELASTIC_RUN_ID=x " STEP, "0 of 2, 7");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_launcher_gives_what_it_knows),
		cmocka_unit_test(test_the_innermost_launcher_wins),
		cmocka_unit_test(test_a_step_does_not_keep_the_rank_of_the_step_around_it),
		cmocka_unit_test(test_a_container_may_keep_only_the_protocols_variables),
		cmocka_unit_test(test_a_stray_rank_gives_way),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
