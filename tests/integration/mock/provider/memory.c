/* Memory in which a read past the end, or after the free, crashes. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "provider.h"

#define MAX_BLOCKS 512

static struct block {
	char *page;
	size_t size;
	bool is_free;
} blocks[MAX_BLOCKS];
static size_t block_count;

void give_up(const char *reason)
{
	fprintf(stderr, "mock provider: %s\n", reason);
	abort();
}

static struct block *block_for(size_t size)
{
	struct block *block = &blocks[block_count];

	for (size_t i = 0; has(QUIRK_REUSE) && i < block_count; i++)
		if (blocks[i].is_free && blocks[i].size == size)
			return &blocks[i];
	if (++block_count > MAX_BLOCKS)
		give_up("too many blocks");
	block->page = mmap(NULL, 2 * (size_t)getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);
	block->size = size;
	return block;
}

void *guarded_allocate(size_t size)
{
	struct block *block = block_for(size);

	if (mprotect(block->page, getpagesize(), PROT_READ | PROT_WRITE))
		give_up("out of memory");
	block->is_free = false;
	return memset(block->page + getpagesize() - size, 0, size);
}

static struct block *block_at(const void *pointer)
{
	for (size_t i = 0; i < block_count; i++)
		if ((uintptr_t)pointer - (uintptr_t)blocks[i].page < (size_t)getpagesize())
			return &blocks[i];
	return NULL;
}

bool is_guarded(const void *pointer)
{
	return block_at(pointer);
}

void guarded_free(void *pointer)
{
	struct block *block = block_at(pointer);

	if (!block || block->is_free)
		give_up("freeing memory that it does not own");
	block->is_free = true;
	mprotect(block->page, getpagesize(), PROT_NONE);
}
