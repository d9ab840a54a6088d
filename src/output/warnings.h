/* What the results as a whole say went wrong. Every format shows the same warnings. */
#ifndef LFI_OUTPUT_WARNINGS_H
#define LFI_OUTPUT_WARNINGS_H

#include "output/warning_list.h"
#include "results/reader/job.h"

enum report_scope {
	SCOPE_JOB,
	SCOPE_PROCESS, /* one process of many: rules meant for the others are not its concern */
};

#define MPI_HINTS                                                                         \
	HINT_MARK "on one host, MPI libraries use libfabric only when told to:" HINT_MARK \
		  "Open MPI: mpirun --mca pml cm --mca mtl ofi"                           \
		  " --mca mtl_ofi_provider_include tcp" HINT_MARK                         \
		  "MPICH: MPIR_CVAR_CH4_NETMOD=ofi MPIR_CVAR_NOLOCAL=1" HINT_MARK         \
		  "Intel MPI: I_MPI_FABRICS=ofi"
#define UNDELIVERED_HINT \
	"MPI libraries post spare buffers; tagged.recv selects only the tagged receives"

/* A message may end in hints, each after HINT_MARK. False, with none, if memory ran out. */
bool warnings_find(struct warnings *warnings, const struct job *job, enum report_scope scope);
void warnings_free(struct warnings *warnings);

bool rule_ever_matched(const struct job_rule *rule);

#endif
