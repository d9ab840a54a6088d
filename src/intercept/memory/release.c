#include "intercept/memory/release.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "actions/track/regions.h"
#include "intercept/consumers.h"
#include "intercept/memory/segments.h"

#ifndef MADV_DONTNEED_LOCKED
#define MADV_DONTNEED_LOCKED 24 /* glibc names it from 2.36 on */
#endif

static const struct memory_setup *setup_of(const struct call *call)
{
	return (const void *)((const char *)call->object - offsetof(struct memory_setup, stand_in));
}

static bool is_tracked(const struct call *call)
{
	return op_mask_has(&setup_of(call)->tracked, call->op);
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

/* Tells the consumers before the call. Returns what regions_note_release() needs after it. */
static uint64_t announce(const struct call *call, struct address_range range)
{
	KEEP_ERRNO();

	for (uint32_t set = range.size ? setup_of(call)->listeners : 0; set; set &= set - 1) {
		const struct lfi_hooks *hooks = &first_consumer(set)->hooks;

		hooks->on_mem_release((void *)range.start, range.size, hooks->user);
	}
	return is_tracked(call) ? regions_so_far() : 0;
}

/* Whether a mapping that grows will move is known only afterwards: consumers hear that it may. */
static int64_t release_mremap(const struct call *call, const struct mem_mremap_arguments *remap)
{
	const struct address_range old = pages(remap->addr, remap->old_size);
	const struct address_range kept = pages(remap->addr, remap->new_size);
	const struct address_range cut = { old.start + kept.size,
					   old.size > kept.size ? old.size - kept.size : 0 };
	const struct address_range replaced =
		pages(remap->new_addr, remap->flags & MREMAP_FIXED ? remap->new_size : 0);
	const bool may_move = (remap->flags & MREMAP_MAYMOVE) &&
			      (kept.size > old.size || remap->flags != MREMAP_MAYMOVE);
	uint64_t so_far;
	int64_t moved;

	announce(call, replaced);
	so_far = announce(call, may_move ? old : cut);
	moved = call_provider(call);
	if (moved == -1)
		return moved;
	regions_note_release(replaced, so_far, call->op, call->caller);
	regions_note_release((void *)moved == remap->addr ? cut : old, so_far, call->op,
			     call->caller);
	return moved;
}

static struct address_range replaced_by_shmat(const struct mem_shmat_arguments *attach)
{
	const uintptr_t address = (uintptr_t)attach->addr;

	return pages((void *)(address - (attach->flags & SHM_RND ? address % SHMLBA : 0)),
		     attach->flags & SHM_REMAP ? segment_size(attach->id) : 0);
}

/* Only whole pages go. */
static struct address_range cut_by_brk(const void *address)
{
	const uintptr_t kept = round_up((uintptr_t)address);
	const uintptr_t end = kept ? round_up((uintptr_t)sbrk(0)) : 0;

	return (struct address_range){ kept, end > kept ? end - kept : 0 };
}

static bool discards(int advice)
{
	return advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE ||
	       advice == MADV_DONTNEED_LOCKED;
}

/* What the call gives up, unless it fails. */
static struct address_range released_by(enum op op, const union arguments *given)
{
	switch (op) {
	case OP_mem_mmap:
		return pages(given->mem_mmap.addr, (given->mem_mmap.flags &
						    (MAP_FIXED | MAP_FIXED_NOREPLACE)) == MAP_FIXED
							   ? given->mem_mmap.length
							   : 0);
	case OP_mem_munmap:
		return pages(given->mem_munmap.addr, given->mem_munmap.length);
	case OP_mem_madvise:
		return pages(given->mem_madvise.addr,
			     discards(given->mem_madvise.advice) ? given->mem_madvise.length : 0);
	case OP_mem_shmat:
		return replaced_by_shmat(&given->mem_shmat);
	case OP_mem_shmdt:
		return pages(given->mem_shmdt.addr, segment_size_at(given->mem_shmdt.addr));
	default:
		return cut_by_brk(given->mem_brk.addr);
	}
}

int64_t release_memory(struct call *call)
{
	struct address_range range;
	uint64_t so_far;
	int64_t result;

	if (!setup_of(call)->listeners && !is_tracked(call))
		return call_provider(call);
	if (call->op == OP_mem_mremap)
		return release_mremap(call, &call->arguments->mem_mremap);
	range = released_by(call->op, call->arguments);
	so_far = announce(call, range);
	result = call_provider(call);
	/* A break below the heap is refused, though brk() returns 0. */
	if (result != -1 && (call->op != OP_mem_brk || sbrk(0) == call->arguments->mem_brk.addr))
		regions_note_release(range, so_far, call->op, call->caller);
	return result;
}
