/* Notes where the process has its rank from, so that a report can tell why two have the same. */
#ifndef LFI_INTERCEPT_LINEAGE_H
#define LFI_INTERCEPT_LINEAGE_H

#include <stdbool.h>

void lineage_publish(void);

bool lineage_has_mpi_launcher(void);

#endif
