/* Prints the API version of the libfabric that test programs load. */
#include <rdma/fabric.h>
#include <stdio.h>

int main(void)
{
	printf("[%u, %u]\n", FI_MAJOR(fi_version()), FI_MINOR(fi_version()));
	return 0;
}
