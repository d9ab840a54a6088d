#include "loader/lookup.h"

#include <dlfcn.h>

#include "base/arch.h"
#include "loader/forward.h"
#include "results/writer.h"

enum {
	SYMBOL_DLSYM,
	SYMBOL_DLVSYM,
	SYMBOL_COUNT
};

#define TRAMPOLINES_PER_SYMBOL 4
#define TRAMPOLINE(number) ARCH_TRAMPOLINE(lookup_trampoline_##number, lookup_route, number)

TRAMPOLINE(0);
TRAMPOLINE(1);
TRAMPOLINE(2);
TRAMPOLINE(3);
TRAMPOLINE(4);
TRAMPOLINE(5);
TRAMPOLINE(6);
TRAMPOLINE(7);

static struct got_symbol symbols[SYMBOL_COUNT] = {
	[SYMBOL_DLSYM] = { .name = "dlsym",
			   .replacements = { lookup_trampoline_0, lookup_trampoline_1,
					     lookup_trampoline_2, lookup_trampoline_3 } },
	[SYMBOL_DLVSYM] = { .name = "dlvsym",
			    .replacements = { lookup_trampoline_4, lookup_trampoline_5,
					      lookup_trampoline_6, lookup_trampoline_7 } },
};

struct got_set lookup_set = { .symbols = symbols, .count = SYMBOL_COUNT };

static void complain_if(int error)
{
	static bool said;

	if (error)
		complain_once(&said, "some calls will go unseen: cannot redirect them: %s",
			      error == -ENOSPC ? "too many copies of a function"
					       : "a GOT cannot be made writable");
}

static struct got_symbol *forwarded(const char *name)
{
	for (size_t i = 0; i < forward_set.count; i++) {
		if (!strcmp(name, forward_set.symbols[i].name))
			return &forward_set.symbols[i];
	}
	return NULL;
}

static void *next_of(size_t number)
{
	return got_next(&symbols[number / TRAMPOLINES_PER_SYMBOL], number % TRAMPOLINES_PER_SYMBOL);
}

/* On a handle, neither the result nor the error depends on who asks. */
static void *look_up_and_wrap(void *handle, const char *name, const char *version, size_t number)
{
	void *found = number / TRAMPOLINES_PER_SYMBOL == SYMBOL_DLSYM
			      ? ((__typeof__(dlsym) *)next_of(number))(handle, name)
			      : ((__typeof__(dlvsym) *)next_of(number))(handle, name, version);

	if (found)
		complain_if(got_wrap(forwarded(name), &found));
	return found;
}

/* Returns the function in which the call goes on. */
void *lookup_route(void *handle, const char *name, const char *version, size_t number);
__attribute__((used)) void *lookup_route(void *handle, const char *name, const char *version,
					 size_t number)
{
	(void)version;
	/* Interposers ask for RTLD_NEXT from places where little else may be called. */
	if (handle == RTLD_NEXT || !got_is_on(&lookup_set))
		return next_of(number);
	complain_if(got_catch_up());
	return handle != RTLD_DEFAULT && forwarded(name) ? (void *)look_up_and_wrap
							 : next_of(number);
}

/*
 * Every object's _init calls __gmon_start__, if there is one, after relocation and before the
 * constructors. So dlopen() needs no wrapper. The version is not a default one, which keeps the
 * static linker from taking it for gprof's.
 */
__attribute__((visibility("default"))) void lookup_object_starts(void);
void lookup_object_starts(void)
{
	complain_if(got_catch_up());
}
__asm__(".symver lookup_object_starts, __gmon_start__@FABRIC_1.0");
