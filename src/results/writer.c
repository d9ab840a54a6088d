#include "results/writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/say.h"
#include "results/file.h"
#include "results/lock.h"
#include "results/proc.h"

/* A multiple of every page size that Linux uses. */
#define SEGMENT_UNIT ((size_t)64 * 1024)
#define MESSAGE_BYTES 768
#define MAX_SEGMENTS 128
/* Chunks are written by different threads, so none shares a cache line with another. */
#define CHUNK_ALIGNMENT 64

/* The file is mapped in pieces, since chunks must not move when it grows. */
struct segment {
	char *start;
	size_t size;
};

static struct {
	struct result_file file;
	struct result_header *header; /* NULL without a file */
	struct segment segments[MAX_SEGMENTS];
	size_t segment_count;
	char *free; /* in the last segment, or in private memory */
	size_t room;
	bool in_file; /* whether `free` is */
} writer;

static bool is_strict;
static bool said_file_failed, said_no_memory;

static size_t round_up(size_t size, size_t unit)
{
	return (size + unit - 1) / unit * unit;
}

static void advance(size_t size)
{
	writer.free += size;
	writer.room -= size;
	if (writer.in_file)
		RELEASE(&writer.header->used, writer.header->used + size);
}

static void pad(size_t size)
{
	if (!size)
		return;
	*(struct chunk *)writer.free = (struct chunk){ CHUNK_PADDING, sizeof(struct chunk), size };
	advance(size);
}

static void add_segment(void *start, size_t size)
{
	writer.segments[writer.segment_count++] = (struct segment){ start, size };
	writer.free = start;
	writer.room = size;
	writer.in_file = true;
	RELEASE(&writer.header->size, writer.file.size);
}

static void note_warning(const char *message)
{
	const struct warning_chunk chunk = { 0 };

	if (writer.in_file)
		writer_append_strings(CHUNK_WARNING, &chunk, sizeof(chunk), &message, 1);
}

static const char cannot_grow[] = "the result file could not grow, so later results are missing";
/* Each segment keeps room to say the above. */
#define RESERVE 128
_Static_assert(sizeof(struct warning_chunk) + sizeof(cannot_grow) <= RESERVE, "the note must fit");

/* One cause gets one message. */
static bool *flag_for(const char *why)
{
	return strcmp(why, strerror(ENOMEM)) ? &said_file_failed : &said_no_memory;
}

static void give_up_on_file(const char *why)
{
	*(struct chunk *)writer.free =
		(struct chunk){ CHUNK_WARNING, sizeof(struct warning_chunk), RESERVE };
	memcpy(writer.free + sizeof(struct warning_chunk), cannot_grow, sizeof(cannot_grow));
	advance(RESERVE);
	writer.in_file = false;
	complain_once(flag_for(why), "cannot grow %s: %s; later results are lost", writer.file.path,
		      why);
}

static bool grow(size_t needed)
{
	const size_t size =
		round_up(needed + RESERVE + writer.segment_count * SEGMENT_UNIT / 2, SEGMENT_UNIT);
	const char *why = "it has too many pieces";
	void *memory = NULL;

	if (writer.in_file) {
		if (writer.segment_count < MAX_SEGMENTS)
			memory = file_extend(&writer.file, size, &why);
		if (memory) {
			pad(writer.room);
			add_segment(memory, size);
			return true;
		}
		give_up_on_file(why);
	}
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED) {
		complain_of_memory();
		return false;
	}
	writer.free = memory;
	writer.room = size;
	return true;
}

/* Readers do not see the chunk until the caller has filled its tail and called advance(). */
static struct chunk *begin_chunk(enum chunk_type type, const void *fixed, size_t fixed_size,
				 size_t tail_size)
{
	const size_t size = round_up(fixed_size + tail_size, CHUNK_ALIGNMENT);
	struct chunk *chunk;

	if (size + RESERVE > writer.room && !grow(size))
		return NULL;
	chunk = memcpy(writer.free, fixed, fixed_size);
	*chunk = (struct chunk){ type, fixed_size, size };
	return chunk;
}

void *writer_append(enum chunk_type type, const void *fixed, size_t fixed_size, const void *tail,
		    size_t tail_size)
{
	KEEP_ERRNO();
	RESULTS_LOCKED();
	struct chunk *chunk = begin_chunk(type, fixed, fixed_size, tail_size);

	if (!chunk)
		return NULL;
	if (tail)
		memcpy((char *)chunk + fixed_size, tail, tail_size);
	advance(chunk->size);
	return chunk;
}

void *writer_append_strings(enum chunk_type type, const void *fixed, size_t fixed_size,
			    const char *const *strings, size_t count)
{
	KEEP_ERRNO();
	RESULTS_LOCKED();
	size_t tail_size = 0;
	struct chunk *chunk;
	char *tail;

	for (size_t i = 0; i < count; i++)
		tail_size += strlen(strings[i]) + 1;
	chunk = begin_chunk(type, fixed, fixed_size, tail_size);
	if (!chunk)
		return NULL;
	tail = (char *)chunk + fixed_size;
	for (size_t i = 0; i < count; i++)
		tail = stpcpy(tail, strings[i]) + 1;
	advance(chunk->size);
	return chunk;
}

static void describe_process(const struct writer_process *process)
{
	const struct process_chunk chunk = { 0 };
	const char *run = secure_getenv("LFI_RUN");
	char boot[BOOT_ID_SIZE];
	const char *const strings[] = { process->program, process->host, boot, run ? run : "",
					process->cmdline };

	proc_read_boot_id(boot);
	writer_append_strings(CHUNK_PROCESS, &chunk, sizeof(chunk), strings, ARRAY_SIZE(strings));
}

void writer_open(const struct writer_process *process)
{
	KEEP_ERRNO();
	RESULTS_LOCKED();
	const char *why = "";

	writer.header = file_create(&writer.file, process, SEGMENT_UNIT, &why);
	if (writer.header) {
		add_segment(writer.header, SEGMENT_UNIT);
		writer.free += sizeof(*writer.header);
		writer.room -= sizeof(*writer.header);
		pad(round_up(sizeof(*writer.header), CHUNK_ALIGNMENT) - sizeof(*writer.header));
		describe_process(process);
		why = file_reveal(&writer.file);
	}
	if (why)
		complain_once(flag_for(why), "cannot write results to %s: %s", process->folder,
			      why);
}

const char *writer_path(void)
{
	return writer.header ? writer.file.path : NULL;
}

void writer_mark_exited(void)
{
	if (!writer.header)
		return;
	writer.header->exited_ns = clock_wall();
	__atomic_fetch_or(&writer.header->flags, RESULT_EXITED, __ATOMIC_RELEASE);
}

/* Not unmapped: a call that forked from inside a shim still stores to its counters. */
void writer_leave_parent(void)
{
	KEEP_ERRNO();

	for (size_t i = 0; i < writer.segment_count; i++)
		(void)mmap(writer.segments[i].start, writer.segments[i].size,
			   PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
	writer.header = NULL;
	writer.segment_count = 0;
	writer.room = 0;
	writer.in_file = false;
}

void writer_set_strict(bool strict)
{
	is_strict = strict;
}

void writer_warn(const char *format, ...)
{
	RESULTS_LOCKED();
	char message[MESSAGE_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	note_warning(message);
}

void complain_once(bool *said, const char *format, ...)
{
	KEEP_ERRNO();
	RESULTS_LOCKED();
	char message[MESSAGE_BYTES];
	va_list arguments;

	if (*said)
		return;
	*said = true;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	say("%s", message);
	note_warning(message);
	if (is_strict)
		_exit(EXIT_LFI_FAILED);
}

void complain_of_memory(void)
{
	complain_once(&said_no_memory, "out of memory; some calls are not intercepted");
}
