#include "cli/vary/measure.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/gather.h"
#include "cli/preload.h"
#include "cli/reach.h"
#include "cli/runs.h"
#include "cli/sweep/descendants.h"
#include "cli/vary/progress.h"
#include "cli/vary/reached.h"

static void add_run(struct study *study, struct point *point, const struct launch *launch,
		    const struct evidence *evidence)
{
	struct job job = { .run_id = launch->run_id };

	if (evidence->reports.count) {
		point->last.cause.kind = CAUSE_SANITIZER;
		point->last.cause.report = evidence->reports.list[0];
	}
	point->has_failed = point->last.ending.wait_status != 0;
	if (point->has_failed)
		return;
	point->times_ns[point->run_count++] = point->last.ending.duration_ns;
	gather_results(&job, &launch->output, 1);
	reached_add(study, point, &job);
	job_free(&job);
}

/* False if the study cannot go on. */
static bool run_once(struct study *study, struct point *point, struct launch launch)
{
	struct evidence evidence = { 0 };
	struct ending ending;
	char id[RUN_ID_SIZE];
	bool goes_on;

	new_run_id(id);
	launch.run_id = id;
	launch.rules = point->rules;
	progress_before(study, point);
	goes_on = watch_command(launch, NO_TIMEOUT, false, &ending, &evidence);
	progress_erase();
	study->interruption = ending.interruption;
	goes_on &= !ending.interruption;
	if (goes_on) {
		point->last = (struct trial){ .ending = ending };
		add_run(study, point, &launch, &evidence);
		progress_after(study, point);
	}
	evidence_free(&evidence);
	remove_files_in(launch.output);
	return goes_on;
}

/* The values take turns, so that a machine that warms up or gets busy affects them alike. */
static bool run_all(struct study *study, struct launch launch)
{
	for (uint64_t round = 0; round < study->repeat; round++)
		for (size_t i = 0; i < study->point_count; i++)
			if (!study->points[i].has_failed &&
			    !run_once(study, &study->points[i], launch))
				return study->interruption;
	return true;
}

bool study_measure(struct study *study)
{
	char folder[PATH_MAX], *preload = preload_value();
	bool has_run = false;

	reach_warn(study->command[0]);
	if (preload && descendants_adopt() && prepare_temporary_folder("vary", folder)) {
		has_run = run_all(study, (struct launch){ .command = study->command,
							  .preload = preload,
							  .config = study->config,
							  .output = folder });
		reached_conclude(study);
		rmdir(folder);
	}
	free(preload);
	return has_run;
}
