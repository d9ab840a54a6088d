#include "cli/vary/study.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "cli/sweep/describe.h"
#include "output/warnings.h"

/* The time that has @place shorter ones before it, without disturbing the order of the runs. */
static uint64_t time_at(const struct point *point, size_t place)
{
	uint64_t found = 0;

	for (size_t i = 0; i < point->run_count; i++) {
		size_t shorter = 0;

		for (size_t j = 0; j < point->run_count; j++)
			shorter += point->times_ns[j] < point->times_ns[i];
		if (shorter <= place && point->times_ns[i] > found)
			found = point->times_ns[i];
	}
	return found;
}

struct run_times point_times(const struct point *point)
{
	const size_t count = point->run_count;

	if (!count)
		return (struct run_times){ 0 };
	return (struct run_times){
		.median_ns = (time_at(point, (count - 1) / 2) + time_at(point, count / 2)) / 2,
		.min_ns = time_at(point, 0),
		.max_ns = time_at(point, count - 1),
	};
}

struct ending_label point_failure(const struct point *point)
{
	const int status = point->last.ending.wait_status;
	struct ending_label label;

	if (WIFSIGNALED(status))
		snprintf(label.text, sizeof(label.text), "%s", signal_label(WTERMSIG(status)).text);
	else
		snprintf(label.text, sizeof(label.text), "status %d", WEXITSTATUS(status));
	return label;
}

const struct point *study_baseline(const struct study *study)
{
	for (size_t i = 0; i < study->point_count; i++)
		if (study->points[i].run_count)
			return &study->points[i];
	return NULL;
}

bool study_has_failure(const struct study *study)
{
	for (size_t i = 0; i < study->point_count; i++)
		if (study->points[i].has_failed)
			return true;
	return false;
}

void study_free(struct study *study)
{
	for (size_t i = 0; i < study->point_count; i++) {
		free(study->points[i].rules);
		free(study->points[i].times_ns);
	}
	free(study->points);
	free(study->rule);
	warnings_free(&study->warnings);
}
