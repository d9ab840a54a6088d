#include "loader/lookup.h"

#include <dlfcn.h>
#include <pthread.h>

#include "base/arch.h"
#include "loader/forward.h"
#include "loader/real.h"
#include "results/writer.h"
#include "runtime/fork.h"

enum {
	SYMBOL_DLSYM,
	SYMBOL_DLVSYM,
	SYMBOL_DLOPEN,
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
ARCH_TRAMPOLINE(lookup_trampoline_8, lookup_route_opening, 8);
ARCH_TRAMPOLINE(lookup_trampoline_9, lookup_route_opening, 9);
ARCH_TRAMPOLINE(lookup_trampoline_10, lookup_route_opening, 10);
ARCH_TRAMPOLINE(lookup_trampoline_11, lookup_route_opening, 11);

/* Of the dlopen() that this thread has begun, until its first object starts. */
static THREAD_LOCAL enum got_order opening_order;
/*
 * A dlopen() has begun since the last look for new objects. Another thread may look too early, so
 * the one that opens also keeps its own note.
 */
static bool anyone_has_opened;
static THREAD_LOCAL bool has_opened;
/* On its way from lookup_route() to the caller. */
static THREAD_LOCAL void *answer;

static struct got_symbol symbols[SYMBOL_COUNT] = {
	[SYMBOL_DLSYM] = { .name = "dlsym",
			   .replacements = { lookup_trampoline_0, lookup_trampoline_1,
					     lookup_trampoline_2, lookup_trampoline_3 } },
	[SYMBOL_DLVSYM] = { .name = "dlvsym",
			    .replacements = { lookup_trampoline_4, lookup_trampoline_5,
					      lookup_trampoline_6, lookup_trampoline_7 } },
	[SYMBOL_DLOPEN] = { .name = "dlopen",
			    .replacements = { lookup_trampoline_8, lookup_trampoline_9,
					      lookup_trampoline_10, lookup_trampoline_11 } },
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

void lookup_complain_of_unsure_slots(void)
{
	static bool said;

	for (size_t i = 0; i < forward_set.count; i++) {
		if (RELAXED_LOAD(&forward_set.symbols[i].has_unsure_slot))
			complain_once(&said,
				      "a plugin's calls may go unseen: it could bind to either of "
				      "two copies of libfabric; set LD_BIND_NOW=1");
	}
}

static void forget_openings(void)
{
	has_opened = false;
	RELAXED_STORE(&anyone_has_opened, false);
}

/* A child may inherit the lock of dl_iterate_phdr() from a thread that it does not have. */
static void note_opening(void)
{
	static struct fork_handler handler = { .in_child = forget_openings };

	fork_watch(&handler);
	has_opened = true;
	RELAXED_STORE(&anyone_has_opened, true);
}

static void catch_up(enum got_order order)
{
	opening_order = GOT_ORDER_UNKNOWN;
	forget_openings();
	got_expect(order);
	complain_if(got_catch_up());
	got_expect(GOT_ORDER_UNKNOWN);
	lookup_complain_of_unsure_slots();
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

static void *give_answer(void)
{
	return answer;
}

/* The loader would answer for lfi's scope, not the caller's. So lfi asks it only on handles. */
static void *route_by_scope(void *handle, const char *name, const char *version, size_t number,
			    const void *caller)
{
	static bool said;
	bool is_unsure = false;
	void *found = real_predict(handle, name, version, caller, &is_unsure);

	if (is_unsure)
		complain_once(&said,
			      "calls may go unseen: cannot tell which %s a library gets from %s",
			      name, handle == RTLD_NEXT ? "RTLD_NEXT" : "RTLD_DEFAULT");
	if (!found)
		return next_of(number);
	complain_if(got_wrap(forwarded(name), &found));
	answer = found;
	return (void *)give_answer;
}

/* Both return the function in which the call goes on. */
void *lookup_route(void *handle, const char *name, const char *version, size_t number,
		   const void *caller);
void *lookup_route_opening(const char *path, int flags, const void *unused, size_t number);

__attribute__((used)) void *lookup_route(void *handle, const char *name, const char *version,
					 size_t number, const void *caller)
{
	const bool has_version = number / TRAMPOLINES_PER_SYMBOL == SYMBOL_DLVSYM;

	/* Interposers ask for RTLD_NEXT from places where not even strcmp() may be called. */
	if (!got_is_on(&lookup_set) || (handle == RTLD_NEXT && (name[0] != 'f' || name[1] != 'i')))
		return next_of(number);
	/* Catching up takes the lock of dl_iterate_phdr(), which dlsym() itself does not. */
	if (handle != RTLD_NEXT &&
	    (has_opened || RELAXED_LOAD(&anyone_has_opened) || forwarded(name)))
		catch_up(GOT_ORDER_UNKNOWN);
	if (!forwarded(name))
		return next_of(number);
	if (handle == RTLD_DEFAULT || handle == RTLD_NEXT)
		return route_by_scope(handle, name, has_version ? version : NULL, number, caller);
	return (void *)look_up_and_wrap;
}

__attribute__((used)) void *lookup_route_opening(const char *path, int flags, const void *unused,
						 size_t number)
{
	(void)unused;
	if (path && !(flags & RTLD_NOLOAD) && got_is_on(&lookup_set)) {
		catch_up(GOT_ORDER_UNKNOWN); /* these flags say nothing of earlier objects */
		opening_order = flags & RTLD_DEEPBIND ? GOT_OWN_FIRST : GOT_GLOBAL_FIRST;
		note_opening();
	}
	return next_of(number);
}

/*
 * Every object's _init calls __gmon_start__, if there is one, after relocation and before the
 * constructors. So no work follows dlopen(). The version is not a default one, which keeps the
 * static linker from taking it for gprof's.
 */
__attribute__((visibility("default"))) void lookup_object_starts(void);
void lookup_object_starts(void)
{
	catch_up(opening_order);
}
__asm__(".symver lookup_object_starts, __gmon_start__@FABRIC_1.0");
