#include "fabric/memory/release.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "fabric/consumers.h"
#include "fabric/memory/regions.h"
#include "fabric/memory/segments.h"

#ifndef MADV_DONTNEED_LOCKED
#define MADV_DONTNEED_LOCKED 24 /* glibc names it from 2.36 on */
#endif

THREAD_LOCAL const struct memory_call *this_memory_call;

#define NEXT(id) ((id##_fn)this_memory_call->next)

static bool is_watched(void)
{
	return this_memory_call->listeners || this_memory_call->is_tracked;
}

static uintptr_t round_up(uintptr_t bytes)
{
	const uintptr_t page = (uintptr_t)getpagesize();

	return (bytes + page - 1) / page * page;
}

/* Empty if the call is bound to fail. */
static struct address_range pages(const void *address, size_t length)
{
	const uintptr_t start = (uintptr_t)address;

	if (round_up(start) != start || length > PTRDIFF_MAX)
		return (struct address_range){ 0 };
	return (struct address_range){ start, round_up(length) };
}

/* Returns what confirm() needs. */
static uint64_t announce(struct address_range range)
{
	KEEP_ERRNO();

	for (uint32_t set = range.size ? this_memory_call->listeners : 0; set; set &= set - 1) {
		const struct lfi_hooks *hooks = &first_consumer(set)->hooks;

		hooks->on_mem_release((void *)range.start, range.size, hooks->user);
	}
	return this_memory_call->is_tracked ? regions_so_far() : 0;
}

static void confirm(struct address_range range, uint64_t so_far, enum op op)
{
	regions_note_release(range, so_far, op, this_memory_call->caller);
}

/* Makes the call, which gives up @range unless it fails. */
#define RELEASING(id, range, ...)                                    \
	({                                                           \
		const struct address_range range_ = (range);         \
		const uint64_t so_far_ = announce(range_);           \
		const __auto_type returned_ = NEXT(id)(__VA_ARGS__); \
                                                                     \
		if ((intptr_t)returned_ != -1)                       \
			confirm(range_, so_far_, OP_##id);           \
		returned_;                                           \
	})

static void *release_mmap(void *address, size_t length, int protection, int flags, int fd,
			  off_t offset)
{
	const bool replaces = (flags & MAP_FIXED) && !(flags & MAP_FIXED_NOREPLACE);

	return RELEASING(mem_mmap, pages(address, replaces ? length : 0), address, length,
			 protection, flags, fd, offset);
}

static int release_munmap(void *address, size_t length)
{
	return RELEASING(mem_munmap, pages(address, length), address, length);
}

/* Whether a mapping that grows will move is known only afterwards: consumers hear that it may. */
static void *release_mremap(void *address, size_t old_size, size_t new_size, int flags,
			    void *target)
{
	const struct address_range old = pages(address, old_size), kept = pages(address, new_size);
	const struct address_range cut = { old.start + kept.size,
					   old.size > kept.size ? old.size - kept.size : 0 };
	const struct address_range replaced = pages(target, flags & MREMAP_FIXED ? new_size : 0);
	const bool may_move =
		(flags & MREMAP_MAYMOVE) && (kept.size > old.size || flags != MREMAP_MAYMOVE);
	uint64_t so_far;
	void *moved;

	announce(replaced);
	so_far = announce(may_move ? old : cut);
	moved = NEXT(mem_mremap)(address, old_size, new_size, flags, target);
	if (moved != MAP_FAILED) {
		confirm(replaced, so_far, OP_mem_mremap);
		confirm(moved == address ? cut : old, so_far, OP_mem_mremap);
	}
	return moved;
}

static int release_madvise(void *address, size_t length, int advice)
{
	const bool discards = advice == MADV_DONTNEED || advice == MADV_FREE ||
			      advice == MADV_REMOVE || advice == MADV_DONTNEED_LOCKED;

	return RELEASING(mem_madvise, pages(address, discards ? length : 0), address, length,
			 advice);
}

static void *release_shmat(int id, const void *address, int flags)
{
	const uintptr_t start =
		(uintptr_t)address - (flags & SHM_RND ? (uintptr_t)address % SHMLBA : 0);

	return RELEASING(
		mem_shmat,
		pages((void *)start, (flags & SHM_REMAP) && is_watched() ? segment_size(id) : 0),
		id, address, flags);
}

static int release_shmdt(const void *address)
{
	return RELEASING(mem_shmdt, pages(address, is_watched() ? segment_size_at(address) : 0),
			 address);
}

/* Only whole pages go. A break below the heap is refused, though brk() returns 0. */
static int release_brk(void *address)
{
	const uintptr_t kept = round_up((uintptr_t)address);
	const uintptr_t end = is_watched() && kept ? round_up((uintptr_t)sbrk(0)) : 0;
	const struct address_range cut = { kept, end > kept ? end - kept : 0 };
	const uint64_t so_far = announce(cut);
	const int result = NEXT(mem_brk)(address);

	if (cut.size && sbrk(0) == address)
		confirm(cut, so_far, OP_mem_brk);
	return result;
}

const struct memory_ops releasing_ops = {
	.mmap = release_mmap,
	.munmap = release_munmap,
	.mremap = release_mremap,
	.madvise = release_madvise,
	.shmat = release_shmat,
	.shmdt = release_shmdt,
	.brk = release_brk,
};
