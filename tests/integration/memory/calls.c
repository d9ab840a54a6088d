#include "calls.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

/* No call sets EDOM, so it shows that errno was left alone. */
#define CALL(function, ...)                                                               \
	({                                                                                \
		errno = EDOM;                                                             \
		const intptr_t result_ = (intptr_t)function(__VA_ARGS__);                 \
		printf("{\"call\": \"%s\", \"result\": %ld, \"errno\": %d}\n", #function, \
		       (long)result_, errno);                                             \
	})

char *raw_map(void *at, size_t size)
{
	return (char *)syscall(SYS_mmap, at, size, PROT_READ | PROT_WRITE,
			       ANONYMOUS | (at ? MAP_FIXED : 0), -1, 0L);
}

char *raw_attach(size_t size, int *id)
{
	char *address;

	*id = shmget(IPC_PRIVATE, size, 0600);
	address = (char *)syscall(SYS_shmat, *id, NULL, 0);
	shmctl(*id, IPC_RMID, NULL);
	return address;
}

void make_calls(void)
{
	const size_t page = (size_t)getpagesize();
	char *area = raw_map(NULL, 16 * page);
	int id;
	char *segment = raw_attach(page, &id);

	/* The first output moves the break. */
	printf("{\"area\": %lu, \"id\": %d, \"segment\": %lu, ", (unsigned long)area, id,
	       (unsigned long)segment);
	printf("\"end\": %lu}\n", (unsigned long)sbrk(0));
	CALL(mmap, area, page, PROT_READ, ANONYMOUS | MAP_FIXED, -1, 0);
	CALL(mmap64, area + page, 2 * page, PROT_READ, ANONYMOUS | MAP_FIXED, -1, 0);
	CALL(munmap, area + 3 * page, page);
	CALL(mremap, area + 4 * page, page, 2 * page, MREMAP_MAYMOVE | MREMAP_FIXED,
	     area + 6 * page);
	CALL(madvise, area + 8 * page, page, MADV_DONTNEED);
	CALL(shmat, id, area + 9 * page, SHM_REMAP);
	CALL(shmdt, segment);
	CALL(brk, sbrk(0));

	CALL(mmap, NULL, page, PROT_READ, MAP_PRIVATE, -1, (off_t)page << 32);
	CALL(munmap, area + 1, page);
	CALL(mremap, area + 1, page, page, 0);
	CALL(madvise, area + 1, page, MADV_NORMAL);
	CALL(shmat, -1, NULL, 0);
	CALL(shmdt, area);
	CALL(brk, (void *)(UINTPTR_MAX / 2));
}
