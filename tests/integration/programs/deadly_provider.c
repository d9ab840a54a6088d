/* A provider that libfabric passes over, and that kills the process if DEADLY is set. */
#include <signal.h>
#include <stdlib.h>

void *fi_prov_ini(void);

void *fi_prov_ini(void)
{
	if (getenv("DEADLY"))
		raise(SIGKILL);
	return NULL;
}
