/* The patcher leaves out the object that holds it, so here it works on the libcaller_*.so. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../unit.h"
#include "base/arch.h"
#include "loader/got/got.h"
#include "loader/got/image.h"

/* What a replacement adds to an answer. */
#define PATCHED 1000

typedef int (*answer_fn)(void);

static struct got_symbol answer, other_answer;

#define REPLACEMENT(name, symbol, index)                                  \
	static int name(void)                                             \
	{                                                                 \
		return PATCHED + ((answer_fn)got_next(&symbol, index))(); \
	}
REPLACEMENT(first, answer, 0)
REPLACEMENT(second, answer, 1)
REPLACEMENT(third, answer, 2)
REPLACEMENT(only, other_answer, 0)

static struct got_symbol answer = { .name = "answer",
				    .replacements = { first, second, third },
				    .has_copies = true };
static struct got_symbol other_answer = { .name = "other_answer", .replacements = { only } };
static const char *const skipped[] = { "skip_me", NULL };
static struct got_set answers = { .symbols = &answer, .count = 1, .skipped = skipped };
static struct got_set other_answers = { .symbols = &other_answer, .count = 1 };

static void *handles[8];
static size_t handle_count;

static void *load_with(const char *kind, int flags)
{
	char path[64];

	snprintf(path, sizeof(path), "./libcaller_%s.so", kind);
	handles[handle_count] = dlopen(path, flags);
	assert_non_null(handles[handle_count]);
	return handles[handle_count++];
}

static void *load(const char *kind)
{
	return load_with(kind, RTLD_LAZY);
}

static void unload_all(void)
{
	while (handle_count)
		dlclose(handles[--handle_count]);
}

static int clean_up(void **state)
{
	const int result = got_stop(&answers) | got_stop(&other_answers);

	(void)state;
	unload_all();
	memset(answer.next, 0, sizeof(answer.next));
	memset(other_answer.next, 0, sizeof(other_answer.next));
	return result;
}

static int call(void *handle, const char *name)
{
	return ((answer_fn)dlsym(handle, name))();
}

static int ask(void *handle)
{
	return call(handle, "ask");
}

static int find_slot(struct dl_phdr_info *info, size_t size, void *slot)
{
	struct image image;

	(void)size;
	if (!strstr(info->dlpi_name, "libcaller_lazy") || !image_read(&image, info))
		return 0;
	for (size_t i = 0; i < image.relocations[1].count; i++) {
		const Elf64_Rela *item = &image.relocations[1].items[i];

		if (!strcmp(image.strings + image.symbols[ELF64_R_SYM(item->r_info)].st_name,
			    "answer"))
			*(uintptr_t *)slot = image.base + item->r_offset;
	}
	return 1;
}

/* Another patcher has to be outside of this object: it stands for one with a function of libc. */
static void *patch_as_a_stranger(void *function)
{
	void **slot = NULL;

	dl_iterate_phdr(find_slot, &slot);
	assert_non_null(slot);
	return slot ? __atomic_exchange_n(slot, function, __ATOMIC_RELAXED) : NULL;
}

static void every_kind_of_slot_is_patched_once_and_restored(void **state)
{
	void *callers[] = { load("lazy"), load("now"), load("no_plt") };

	(void)state;
	for (int round = 0; round < 2; round++) {
		assert_int_equal(got_start(&answers), 0);
		assert_int_equal(got_start(&answers), 0);
		for (size_t i = 0; i < ARRAY_SIZE(callers); i++)
			assert_int_equal(ask(callers[i]) + ask(callers[i]), 2 * (PATCHED + 2));
		assert_int_equal(got_stop(&answers), 0);
		for (size_t i = 0; i < ARRAY_SIZE(callers); i++)
			assert_int_equal(ask(callers[i]), 2);
	}
}

static void a_lazy_slot_keeps_its_version_and_its_copy(void **state)
{
	void *old = load("old"), *new = load("lazy"), *other = load("other");

	(void)state;
	assert_int_equal(got_start(&answers), 0);
	assert_int_equal(ask(old), PATCHED + 1);
	assert_int_equal(ask(new), PATCHED + 2);
	assert_int_equal(ask(other), PATCHED + 102);
}

static void a_lazy_slot_that_could_go_two_ways_is_left_to_the_loader(void **state)
{
	void *global = load_with("now", RTLD_LAZY | RTLD_GLOBAL), *other = load("other");

	(void)state;
	assert_int_equal(got_start(&answers), 0);
	assert_int_equal(ask(global), PATCHED + 2);
	assert_int_equal(ask(other), 2);
	assert_int_equal(got_start(&answers), 0);
	assert_int_equal(ask(other), PATCHED + 2);
}

static void a_skipped_object_is_left_alone(void **state)
{
	void *caller = load("skipped");

	(void)state;
	assert_int_equal(got_start(&answers), 0);
	assert_int_equal(ask(caller), 2);
}

static void sets_are_switched_separately(void **state)
{
	void *caller = load("now");

	(void)state;
	assert_int_equal(got_start(&answers), 0);
	assert_int_equal(call(caller, "ask_other"), 3);
	assert_int_equal(got_start(&other_answers), 0);
	assert_int_equal(got_stop(&answers), 0);
	assert_int_equal(ask(caller), 2);
	assert_int_equal(call(caller, "ask_other"), PATCHED + 3);
}

/* The libraries are alike, so they take each other's addresses unless those are occupied. */
static void unloaded_objects_are_forgotten(void **state)
{
	const size_t page_size = (size_t)getpagesize();

	(void)state;
	assert_int_equal(got_start(&answers), 0);
	for (int round = 0; round < 24; round++) {
		void *caller = load(round % 2 ? "other" : "now");
		const uintptr_t library = (uintptr_t)dlsym(caller, "answer");

		assert_int_equal(got_catch_up(), 0);
		assert_int_equal(ask(caller), PATCHED + (round % 2 ? 102 : 2));
		unload_all();
		if (round % 3 == 2)
			assert_ptr_not_equal(mmap((void *)(library & -page_size), page_size,
						  PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
					     MAP_FAILED);
	}
}

static void too_few_replacements_are_an_error_that_breaks_no_call(void **state)
{
	void *one = load_with("now", RTLD_NOW), *other = load_with("other", RTLD_NOW);

	(void)state;
	assert_int_equal(got_start(&other_answers), -ENOSPC);
	assert_int_equal(call(one, "ask_other"), PATCHED + 3);
	assert_int_equal(call(other, "ask_other"), 103);
}

static void an_earlier_patcher_is_called_next_and_gets_its_slot_back(void **state)
{
	void *caller = load("lazy");

	(void)state;
	patch_as_a_stranger(dlsym(RTLD_NEXT, "getpid"));
	assert_int_equal(got_start(&answers), 0);
	assert_int_equal(ask(caller), PATCHED + getpid());
	assert_int_equal(got_stop(&answers), 0);
	assert_int_equal(ask(caller), getpid());
}

static void a_later_patcher_keeps_its_slot_and_may_call_what_it_found(void **state)
{
	void *caller = load("lazy");
	answer_fn found;

	(void)state;
	assert_int_equal(got_start(&answers), 0);
	found = (answer_fn)patch_as_a_stranger(dlsym(RTLD_NEXT, "getpid"));
	load("now");
	assert_int_equal(got_catch_up(), 0);
	assert_int_equal(got_start(&answers), 0);
	assert_int_equal(ask(caller), getpid());
	assert_int_equal(got_stop(&answers), 0);
	assert_int_equal(ask(caller), getpid());
	assert_int_equal(got_start(&answers), 0);
	assert_int_equal(found(), PATCHED + 2);
}

static void *load_and_unload(void *stop)
{
	while (!ACQUIRE((bool *)stop)) {
		void *caller = dlopen("./libcaller_now.so", RTLD_LAZY);

		if (!caller || ask(caller) % PATCHED != 2)
			return stop;
		dlclose(caller);
	}
	return NULL;
}

static void another_thread_may_load_and_unload_meanwhile(void **state)
{
	void *caller = load("lazy"), *failure;
	pthread_t thread;
	bool stop = false;
	int wrong = 0;

	(void)state;
	assert_int_equal(pthread_create(&thread, NULL, load_and_unload, &stop), 0);
	for (int round = 0; round < 500; round++) {
		wrong += got_start(&answers) || ask(caller) != PATCHED + 2;
		wrong += got_stop(&answers) || ask(caller) != 2;
	}
	RELEASE(&stop, true);
	pthread_join(thread, &failure);
	assert_null(failure);
	assert_int_equal(wrong, 0);
}

static void *return_address, *routed_caller;

static __attribute__((noinline)) long digits(long first, long second, long third, long fourth)
{
	return_address = __builtin_return_address(0);
	return first * 1000 + second * 100 + third * 10 + fourth;
}

void *route(long first, long second, long third, long number, void *caller);
__attribute__((used)) void *route(long first, long second, long third, long number, void *caller)
{
	/* The second call overwrites the argument registers. */
	long (*volatile function)(long, long, long, long) = digits;

	routed_caller = caller;
	return function(first, second, third, number) == 1237 && !function(0, 0, 0, 0) ? digits
										       : NULL;
}

ARCH_TRAMPOLINE(trampoline, route, 7);

static void a_trampoline_keeps_the_arguments_and_the_return_address(void **state)
{
	void *const functions[] = { digits, trampoline };
	void *addresses[ARRAY_SIZE(functions)];

	(void)state;
	for (volatile size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		assert_int_equal(((__typeof__(digits) *)functions[i])(1, 2, 3, 0), i ? 1237 : 1230);
		addresses[i] = return_address;
	}
	assert_ptr_equal(addresses[0], addresses[1]);
	assert_ptr_equal(routed_caller, addresses[0]);
}

static void the_tick_counter_moves_forward(void **state)
{
	const uint64_t before = arch_ticks();

	(void)state;
	usleep(1000);
	assert_true(arch_ticks() > before);
}

#define TEST(name) cmocka_unit_test_teardown(name, clean_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_kind_of_slot_is_patched_once_and_restored),
		TEST(a_lazy_slot_keeps_its_version_and_its_copy),
		TEST(a_lazy_slot_that_could_go_two_ways_is_left_to_the_loader),
		TEST(a_skipped_object_is_left_alone),
		TEST(sets_are_switched_separately),
		TEST(unloaded_objects_are_forgotten),
		TEST(too_few_replacements_are_an_error_that_breaks_no_call),
		TEST(an_earlier_patcher_is_called_next_and_gets_its_slot_back),
		TEST(a_later_patcher_keeps_its_slot_and_may_call_what_it_found),
		TEST(another_thread_may_load_and_unload_meanwhile),
		TEST(a_trampoline_keeps_the_arguments_and_the_return_address),
		TEST(the_tick_counter_moves_forward),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
