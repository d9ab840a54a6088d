/* What the launchers that started this process say of it, through the environment. */
#ifndef LFI_BASE_LAUNCHERS_H
#define LFI_BASE_LAUNCHERS_H

#include <stdbool.h>
#include <stdint.h>

#define JOB_VARIABLES 2

struct job_place {
	int32_t rank;  /* from the innermost launcher; -1 for none */
	uint32_t size; /* from the same launcher; 0 if it is not known */
	/* Whether a launcher is known to have started this command several times. */
	bool is_one_of_several;
	/* What that launcher calls the job. Any of them may be NULL. */
	const char *job_names[JOB_VARIABLES];
};

struct job_place job_place_from_environment(void);

static inline int32_t rank_from_environment(void)
{
	return job_place_from_environment().rank;
}

static inline uint32_t job_size_from_environment(void)
{
	return job_place_from_environment().size;
}

#endif
