/* Prints the flags with which the mock provider sees a send that has FI_MORE and FI_COMPLETION. */
#include <inttypes.h>
#include <stdio.h>

#include "scene.h"

int main(void)
{
	scene_open();
	mock_script.active = true;
	CHECK(fi_sendmsg(scene.ep, &(struct fi_msg){ 0 }, FI_MORE | FI_COMPLETION));
	mock_script.active = false;
	printf("%" PRIu64 "\n", mock_script.first.arguments[2]);
	return 0;
}
