#include "intercept/lineage.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/launchers.h"
#include "base/text.h"
#include "results/layout_setup.h"
#include "results/writer.h"
#include "runtime/facts.h"

bool lineage_has_mpi_launcher(void)
{
	return secure_getenv("OMPI_COMM_WORLD_RANK") || secure_getenv("PMI_RANK") ||
	       secure_getenv("PMIX_RANK");
}

static bool was_spawned(void)
{
	const char *hydra = secure_getenv("PMI_SPAWNED");

	return (hydra && strcmp(hydra, "0") != 0) || secure_getenv("OMPI_PARENT_PORT");
}

void lineage_publish(void)
{
	const struct job_place place = job_place_from_environment();
	const struct lineage_chunk chunk = {
		.flags = (this_process.generation ? LINEAGE_FORKED : 0) |
			 (was_spawned() ? LINEAGE_SPAWNED : 0) |
			 (lineage_has_mpi_launcher() ? LINEAGE_MPI : 0),
		.parent = getppid(),
		.group = getpgrp(),
	};
	char buffer[128];
	struct text name = TEXT_IN(buffer);
	const char *const string = buffer;

	for (size_t i = 0; i < JOB_VARIABLES; i++) {
		text_add(&name, name.length ? " " : "");
		text_add(&name, place.job_names[i] ?: "");
	}
	text_string(&name);
	writer_append_strings(CHUNK_LINEAGE, &chunk, sizeof(chunk), &string, 1);
}
