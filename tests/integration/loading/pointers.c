/* Prints whether variables that were initialised with a function are what they should be. */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>

#define LARGEST_PAGE 65536

static void *volatile unmap = munmap, *volatile open_library = dlopen, *volatile assigned = munmap;
static void *volatile guarded[LARGEST_PAGE / sizeof(void *)]
	__attribute__((aligned(LARGEST_PAGE))) = { munmap };

void use(void);
void use(void)
{
	static int uses;

	if (!uses++) {
		assigned = puts;
		mprotect((void *)guarded, sizeof(guarded), PROT_READ);
	}
	printf("[%d, %d, %d]\n", unmap == munmap, open_library == dlopen, assigned == puts);
}
