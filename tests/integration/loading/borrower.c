/* Is not linked against libfabric, and calls nothing else of it that would keep it loaded. */
#include <rdma/fabric.h>
#include <stdio.h>

void use(void);
void use(void)
{
	struct fi_info *offers;

	printf("%d\n", fi_getinfo(FI_VERSION(1, 4), NULL, NULL, FI_PROV_ATTR_ONLY, NULL, &offers));
}
