/*
 * Registers the second of four pages and gives memory up in the way= that is named, count= times.
 * With close=before the region is closed first; with close=hook that is left to listener.c.
 * With way=heap the pages start a block of size= bytes from the allocator, which gets it back.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "calls.h"
#include "fixture/fixture.h"

#define FIXED (MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED)
#define MOVE (MREMAP_MAYMOVE | MREMAP_FIXED)
#define WAY(name, call)         \
	if (!strcmp(way, name)) \
		return (intptr_t)(call) != -1;

struct fid_mr *region_to_close;
static size_t page;
static int segment;
static char *spare;
static size_t block_size;

static char *obtain(const char *way)
{
	if (!strcmp(way, "heap"))
		return memset(aligned_alloc(page, block_size), 1, block_size);
	if (!strcmp(way, "shmdt"))
		return raw_attach(4 * page - 1, &segment);
	if (strncmp(way, "brk", 3) == 0) {
		sbrk((intptr_t)(page - (uintptr_t)sbrk(0) % page));
		return sbrk((intptr_t)(4 * page));
	}
	if (!strcmp(way, "remove"))
		return raw_attach(4 * page, &segment);
	if (!strcmp(way, "shmat"))
		raw_attach(2 * page, &segment);
	return raw_map(NULL, 4 * page);
}

static __attribute__((noinline)) bool give_up(const char *way, char *area)
{
	char *second = area + page;

	WAY("munmap", munmap(second, 1))
	WAY("mmap", mmap(area, 2 * page, PROT_READ, FIXED, -1, 0))
	WAY("shrink", mremap(area, 4 * page, page, 0))
	WAY("grow", mremap(area, 2 * page, 8 * page, MREMAP_MAYMOVE))
	WAY("move", mremap(second, page, page, MOVE, spare))
	WAY("move_onto", mremap(spare, page, page, MOVE, second))
	WAY("dontneed", madvise(second, page, MADV_DONTNEED))
	WAY("free", madvise(second, page, MADV_FREE))
	WAY("remove", madvise(second, page, MADV_REMOVE))
	WAY("shmdt", shmdt(area))
	WAY("shmat", shmat(segment, area, SHM_REMAP))
	WAY("brk", brk(area + 8))
	WAY("heap", (free(area), 0))
	WAY("below", munmap(area, page))
	WAY("above", munmap(second + page, page))
	WAY("unaligned", munmap(second + 1, page))
	WAY("too_long", munmap(second, SIZE_MAX / 2 + 1))
	WAY("hint", mmap(second, page, PROT_READ, FIXED & ~MAP_FIXED, -1, 0))
	WAY("noreplace", mmap(second, page, PROT_READ, FIXED | MAP_FIXED_NOREPLACE, -1, 0))
	WAY("willneed", madvise(second, page, MADV_WILLNEED))
	WAY("brk_in_page", brk(second + 8))
	WAY("brk_refused", brk((void *)page))
	die("no way %s", way);
}

int main(int argc, char **argv)
{
	static struct fixture fixture;

	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const char *way = argument("way", "munmap"), *closing = argument("close", "never");
	const uint64_t count = argument_number("count", 1);

	block_size = argument_number("size", 1 << 20);
	arguments_done();
	page = (size_t)getpagesize();
	spare = raw_map(NULL, page);
	fixture_open(&fixture, &options);
	for (uint64_t i = 0; i < count; i++) {
		char *area = obtain(way);
		struct fid_mr *region;

		CHECK(fi_mr_reg(fixture.domain, area + page, page, FI_REMOTE_WRITE, 0, 1000 + i, 0,
				&region, NULL));
		printf("{\"area\": %lu, \"spare\": %lu, \"key\": %lu}\n", (unsigned long)area,
		       (unsigned long)spare, (unsigned long)fi_mr_key(region));
		if (!strcmp(closing, "before"))
			CHECK(fi_close(&region->fid));
		if (!strcmp(closing, "hook"))
			region_to_close = region;
		printf("{\"worked\": %d}\n", give_up(way, area));
	}
	/* The heap may have lost its end. */
	fflush(stdout);
	_exit(0);
}
