/*
 * A consumer that prints each release and each call of the `mem` family. At a release it closes
 * the program's `region_to_close`, if that is set.
 */
#include <errno.h>
#include <lfi/lfi.h>
#include <stdio.h>

extern struct fid_mr *region_to_close __attribute__((weak));

static void on_release(void *address, size_t length, void *user)
{
	(void)user;
	printf("{\"released\": [%lu, %zu]}\n", (unsigned long)address, length);
	if (&region_to_close && region_to_close && !fi_close(&region_to_close->fid))
		region_to_close = NULL;
	errno = EILSEQ; /* which the program must not see */
}

static void note(const char *name, const long *arguments, size_t count)
{
	printf("{\"hook\": \"%s\", \"arguments\": [", name);
	for (size_t i = 0; i < count; i++)
		printf("%s%ld", i ? ", " : "", arguments[i]);
	puts("]}");
}

#define UNWRAP(...) __VA_ARGS__
#define HOOK(name, type, parameters, arguments, ...)                                     \
	static type hook_##name(UNWRAP parameters, lfi_mem_##name##_fn next, void *user) \
	{                                                                                \
		const long values[] = { __VA_ARGS__ };                                   \
                                                                                         \
		(void)user;                                                              \
		note(#name, values, sizeof(values) / sizeof(values[0]));                 \
		return next arguments;                                                   \
	}

/* clang-format off */
HOOK(mmap, void *, (void *at, size_t size, int prot, int flags, int fd, off_t offset),
     (at, size, prot, flags, fd, offset), (long)at, (long)size, prot, flags, fd, offset)
HOOK(munmap, int, (void *at, size_t size), (at, size), (long)at, (long)size)
HOOK(mremap, void *, (void *at, size_t from, size_t to, int flags, void *target),
     (at, from, to, flags, target), (long)at, (long)from, (long)to, flags, (long)target)
HOOK(madvise, int, (void *at, size_t size, int how), (at, size, how), (long)at, (long)size, how)
HOOK(shmat, void *, (int id, const void *at, int flags), (id, at, flags), id, (long)at, flags)
HOOK(shmdt, int, (const void *at), (at), (long)at)
HOOK(brk, int, (void *at), (at), (long)at)
/* clang-format on */

__attribute__((constructor)) static void start(void)
{
	static const struct lfi_hooks hooks = {
		.on_mem_release = on_release,
		.mem_mmap = hook_mmap,
		.mem_munmap = hook_munmap,
		.mem_mremap = hook_mremap,
		.mem_madvise = hook_madvise,
		.mem_shmat = hook_shmat,
		.mem_shmdt = hook_shmdt,
		.mem_brk = hook_brk,
	};

	lfi_register(&hooks);
}
