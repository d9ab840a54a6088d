/* Prints whether it runs with raised or changed privileges, and what fi_getinfo returns. */
#include <stdio.h>
#include <sys/auxv.h>

#include <rdma/fabric.h>

int main(void)
{
	struct fi_info *found = NULL;
	const int result = fi_getinfo(FI_VERSION(1, 9), NULL, NULL, 0, NULL, &found);

	printf("{\"secure\": %lu, \"result\": %d}\n", getauxval(AT_SECURE), result);
	fi_freeinfo(found);
	return 0;
}
