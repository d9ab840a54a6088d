#include "results/writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/say.h"
#include "results/store.h"
#include "runtime/lock.h"
#include "runtime/proc.h"
#include "runtime/spare_stack.h"

#define MESSAGE_BYTES 768

static const char *folder;
static bool is_strict;
static bool said_file_failed, said_no_memory;

static void complain_of_file(void *cause)
{
	const char *why = cause;
	/* One cause gets one message. */
	bool *said = strcmp(why, strerror(ENOMEM)) ? &said_file_failed : &said_no_memory;

	if (store_path())
		complain_once(said, "cannot grow %s: %s; new results wait in memory until it can",
			      store_path(), why);
	else
		complain_once(said, "cannot write results to %s: %s", folder, why);
}

/* Readers do not see the chunk until the caller has filled its tail and called store_advance(). */
static struct chunk *begin_chunk(enum chunk_type type, const void *fixed, size_t fixed_size,
				 size_t tail_size)
{
	const size_t size = roundup(fixed_size + tail_size, CHUNK_ALIGNMENT);
	const char *why;
	struct chunk *chunk = store_room(size, &why);

	if (why) {
		on_spare_stack(complain_of_file, (void *)why);
		/* The complaint is a chunk too. */
		chunk = store_room(size, &why);
	}
	if (!chunk) {
		complain_of_memory();
		return NULL;
	}
	memcpy(chunk, fixed, fixed_size);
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
	store_advance(chunk->size);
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
	store_advance(chunk->size);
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
	const char *why;

	folder = process->folder;
	store_open(process);
	describe_process(process);
	why = store_save();
	if (why)
		complain_once(&said_file_failed, "cannot write results to %s: %s", folder, why);
}

void writer_set_strict(bool strict)
{
	is_strict = strict;
}

struct message {
	const char *format;
	va_list arguments;
	bool is_complaint;
};

static void deliver(void *data)
{
	const struct warning_chunk chunk = { 0 };
	struct message *message = data;
	char buffer[MESSAGE_BYTES];
	const char *const text = buffer;

	/* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller has started it */
	vsnprintf(buffer, sizeof(buffer), message->format, message->arguments);
	if (message->is_complaint)
		say("%s", text);
	if (store_is_open())
		writer_append_strings(CHUNK_WARNING, &chunk, sizeof(chunk), &text, 1);
}

void writer_warn(const char *format, ...)
{
	struct message message = { .format = format };

	va_start(message.arguments, format);
	on_spare_stack(deliver, &message);
	va_end(message.arguments);
}

void complain_once(bool *said, const char *format, ...)
{
	RESULTS_LOCKED();
	struct message message = { .format = format, .is_complaint = true };

	if (*said)
		return;
	*said = true;
	va_start(message.arguments, format);
	on_spare_stack(deliver, &message);
	va_end(message.arguments);
	if (is_strict)
		_exit(EXIT_LFI_FAILED);
}

void complain_of_memory(void)
{
	complain_once(&said_no_memory, "out of memory; some calls are not intercepted");
}
