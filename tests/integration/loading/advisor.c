/* Prints what madvise() returns. With INTERPOSER, defines it to return that instead. */
#include <stdio.h>
#include <sys/mman.h>

#ifdef INTERPOSER
int madvise(void *address, size_t length, int advice)
{
	(void)address;
	(void)length;
	(void)advice;
	return INTERPOSER;
}
#endif

#ifdef NEEDS_ADVISOR
void use(void);
void (*const keeps_advisor)(void) = use;
#endif

#ifndef INTERPOSER
void use(void);
void use(void)
{
	printf("%d\n", madvise(NULL, 0, MADV_NORMAL));
}
#endif
