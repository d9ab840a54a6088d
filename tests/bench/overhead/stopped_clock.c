/* Preloaded under callgrind and strace, so that their slowness does not change what lfi does. */
#include <time.h>

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	(void)clock_id;
	*tp = (struct timespec){ .tv_sec = 1000 };
	return 0;
}
