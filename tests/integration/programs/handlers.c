/*
 * Does in signal handlers what programs get away with. Its allocator has a lock, as any has, but
 * ends the program where another would wait for ever.
 *
 *   scene=malloc   exit() in a handler that interrupted malloc(), on a small signal stack
 *   scene=locks    exit() in a handler before each unlock of lfi's in turn, one child for each
 *   scene=stuck    exit() while another thread is stuck in lfi, growing the result file
 *   scene=stack    maps memory in handlers, in threads= threads, and measures their stacks
 *   fabric=1       opens one first
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture/fixture.h"

#define PAGE 4096
#define STACK_BYTES ((size_t)64 * 1024)
#define PAINT 0x5a

static struct fixture fixture;
static uint64_t mapped, deepest;
static volatile sig_atomic_t interrupts_malloc, is_in_malloc, sticks, unlocks_left;
static sem_t is_ready;

/* The assembler names spare us the C library's own names for the parameters. */
#define ALLOCATOR(name, parameters, arguments)                 \
	void *libc_##name parameters __asm__("__libc_" #name); \
	void *own_##name parameters __asm__(#name);            \
	void *own_##name parameters                            \
	{                                                      \
		enter_allocator();                             \
		return libc_##name arguments;                  \
	}

static void enter_allocator(void)
{
	static const char message[] = "malloc() would wait for its own lock\n";

	if (is_in_malloc)
		_exit(write(STDERR_FILENO, message, strlen(message)) < 0 ? 1 : EXIT_BROKEN);
	if (interrupts_malloc) {
		is_in_malloc = true;
		raise(SIGTERM);
	}
}

ALLOCATOR(malloc, (size_t size), (size))
ALLOCATOR(calloc, (size_t count, size_t size), (count, size))
ALLOCATOR(realloc, (void *old, size_t size), (old, size))

static bool is_in_lfi(const void *address)
{
	Dl_info found;

	return dladdr(address, &found) && strstr(found.dli_fname, "liblfi.so");
}

/* libfabric's own destructor frees memory too. */
void libc_free(void *memory) __asm__("__libc_free");
void own_free(void *memory) __asm__("free");
void own_free(void *memory)
{
	if (is_in_malloc && is_in_lfi(__builtin_return_address(0)))
		enter_allocator();
	libc_free(memory);
}

static int (*next_unlock)(pthread_mutex_t *);
static int (*next_fallocate)(int, off_t, off_t);

int own_unlock(pthread_mutex_t *mutex) __asm__("pthread_mutex_unlock");
int own_unlock(pthread_mutex_t *mutex)
{
	if (!next_unlock)
		next_unlock = dlsym(RTLD_NEXT, "pthread_mutex_unlock");
	if (unlocks_left && is_in_lfi(__builtin_return_address(0)) && !--unlocks_left)
		raise(SIGTERM);
	return next_unlock(mutex);
}

int own_fallocate(int fd, off_t offset, off_t size) __asm__("posix_fallocate64");
int own_fallocate(int fd, off_t offset, off_t size)
{
	if (sticks)
		sem_post(&is_ready);
	while (sticks)
		sleep(1);
	return next_fallocate(fd, offset, size);
}

static void map_a_page(void)
{
	void *page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page != MAP_FAILED && !munmap(page, PAGE))
		mapped++;
}

static struct fid_mr *register_page(void *page)
{
	static uint64_t key = 1000;
	struct fid_mr *region;

	CHECK(fi_mr_reg(fixture.domain, page, PAGE, FI_SEND, 0, key++, 0, &region, NULL));
	return region;
}

static void on_signal_stack(int number, void (*handler)(int), void *stack, size_t size)
{
	CHECK(sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = size }, NULL));
	CHECK(sigaction(number,
			&(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
			NULL));
}

static void leave(int number)
{
	exit(number); /* NOLINT(bugprone-signal-handler,cert-sig30-c): programs do it all the same
		       */
}

/* A guard page lies below the stack, which has room for the kernel's frame and for exit(). */
static void exit_in_malloc(void)
{
	const size_t size = (size_t)sysconf(_SC_MINSIGSTKSZ) + 6144;
	char *stack =
		mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(mprotect(stack, PAGE, PROT_NONE));
	on_signal_stack(SIGTERM, leave, stack + PAGE, size);
	map_a_page();
	printf("{\"mapped\": %" PRIu64 "}\n", mapped);
	interrupts_malloc = true;
	fixture.info = malloc(1);
}

static void use_both_locks(void)
{
	map_a_page();
	CHECK(fi_close(&register_page(fixture.peers[0].buffer)->fid));
}

static void exit_under_each_lock(void)
{
	int status = 0, turn = 0;

	do {
		turn++;
		if (!CHECK(fork())) {
			alarm(10);
			signal(SIGTERM, leave);
			atexit(use_both_locks);
			unlocks_left = turn;
			use_both_locks();
			_exit(0);
		}
		CHECK(wait(&status));
	} while (WIFEXITED(status) && WEXITSTATUS(status) == SIGTERM);
	printf("{\"interrupted\": %d, \"status\": %d}\n", turn - 1, status);
}

/* Each thread that stays needs counters of its own, so the file has to grow. */
static void start_threads(void *(*work)(void *), uint64_t count)
{
	for (pthread_t thread; count--; sem_wait(&is_ready))
		CHECK(-pthread_create(&thread, NULL, work, NULL));
}

static void *stay(void)
{
	sem_post(&is_ready);
	while (pause())
		continue;
	return NULL;
}

static void *map_or_stick(void *unused)
{
	static volatile bool is_in_a_call;

	(void)unused;
	if (is_in_a_call)
		exit(printf("{\"stuck\": true}\n") < 0);
	is_in_a_call = true;
	map_a_page();
	is_in_a_call = false;
	return stay();
}

static __thread char *handler_frame;
static void *registered;
static int segment;

static void map_in_handler(int number)
{
	(void)number;
	handler_frame = __builtin_frame_address(0);
	map_a_page();
	shmdt(shmat(segment, NULL, 0));
	if (registered)
		munmap(registered, PAGE);
	registered = NULL;
}

static void *measure_handler(void *unused)
{
	char *stack = memset(malloc(STACK_BYTES), PAINT, STACK_BYTES);
	const char *lowest = stack;

	(void)unused;
	on_signal_stack(SIGUSR1, map_in_handler, stack, STACK_BYTES);
	raise(SIGUSR1);
	while (*lowest == PAINT)
		lowest++;
	if ((uint64_t)(handler_frame - lowest) > deepest)
		deepest = (uint64_t)(handler_frame - lowest);
	return stay();
}

static void measure_stacks(uint64_t threads)
{
	segment = (int)CHECK(shmget(IPC_PRIVATE, PAGE, 0600));
	if (fixture.domain) {
		registered = aligned_alloc(PAGE, PAGE);
		register_page(registered);
	}
	start_threads(measure_handler, threads);
	shmctl(segment, IPC_RMID, NULL);
	printf("{\"mapped\": %" PRIu64 ", \"stack\": %" PRIu64 "}\n", mapped, deepest);
}

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const char *scene = argument("scene", "");
	const uint64_t threads = argument_number("threads", 1);
	const bool has_fabric = argument_number("fabric", 0);

	arguments_done();
	next_fallocate = dlsym(RTLD_NEXT, "posix_fallocate64");
	sem_init(&is_ready, 0, 0);
	if (has_fabric)
		fixture_open(&fixture, &options);
	if (!strcmp(scene, "malloc")) {
		exit_in_malloc();
	} else if (!strcmp(scene, "locks")) {
		exit_under_each_lock();
	} else if (!strcmp(scene, "stuck")) {
		map_a_page();
		sticks = true;
		start_threads(map_or_stick, threads);
	} else {
		measure_stacks(threads);
	}
	return 0;
}
