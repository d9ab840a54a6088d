#include "results/store.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime/proc.h"
#include "runtime/spare_stack.h"

/* A multiple of every page size that Linux uses. */
#define SEGMENT_UNIT ((size_t)64 * 1024)
#define MAX_SEGMENTS 128
#define HEADER_BYTES roundup(sizeof(struct result_header), CHUNK_ALIGNMENT)

/*
 * The file is mapped in pieces, since chunks must not move when it grows. A private one stays
 * private while the program runs: what threads counted between a copy and a swap would be lost.
 */
struct segment {
	char *start;
	char *in_file; /* `start`, or where a private one is copied to; NULL until there is room */
	size_t size;
};

static struct {
	struct writer_process process; /* without a folder until it is opened */
	struct result_file file;
	struct result_header header; /* as it would be if the file held everything */
	struct segment segments[MAX_SEGMENTS];
	size_t count;
	size_t entered; /* how many are in use; the rest are in reserve */
	char *free;	/* in the last that was entered */
	size_t room;
} store;

/* NULL without a file. */
static struct result_header *file_header(void)
{
	return (struct result_header *)store.segments[0].in_file;
}

static bool writes_privately(void)
{
	return store.entered &&
	       store.segments[store.entered - 1].start != store.segments[store.entered - 1].in_file;
}

void store_advance(size_t size)
{
	store.free += size;
	store.room -= size;
	store.header.used += size;
	if (!writes_privately())
		RELEASE(&file_header()->used, store.header.used);
}

static void pad(size_t size)
{
	if (!size)
		return;
	*(struct chunk *)store.free = (struct chunk){ CHUNK_PADDING, sizeof(struct chunk), size };
	store_advance(size);
}

static char *map_more(size_t size, const char **why)
{
	struct result_header header = store.header;
	char *memory;

	header.used = header.size = sizeof(header);
	if (!store.file.size)
		return file_create(&store.file, &store.process, header, size, why);
	memory = file_extend(&store.file, size, why);
	if (memory)
		RELEASE(&file_header()->size, store.file.size);
	return memory;
}

const char *store_save(void)
{
	size_t end = 0;

	for (size_t i = 0; i < store.count && store.segments[i].in_file; i++) {
		const struct segment *segment = &store.segments[i];
		const size_t skipped = i ? 0 : sizeof(struct result_header);

		if (segment->in_file != segment->start)
			memcpy(segment->in_file + skipped, segment->start + skipped,
			       segment->size - skipped);
		end += segment->size;
	}
	if (!end)
		return NULL;
	RELEASE(&file_header()->size, store.file.size);
	RELEASE(&file_header()->used, MIN(store.header.used, end));
	return file_rename_to_final(&store.file);
}

/* Makes room in the file for the private segments. Returns NULL, or why some are left. */
static const char *catch_up(void)
{
	const char *why = store.process.folder ? NULL : "there is no result file";

	for (size_t i = 0; !why && i < store.count; i++) {
		struct segment *segment = &store.segments[i];

		if (segment->in_file)
			continue;
		RELEASE(&segment->in_file, map_more(segment->size, &why));
		if (segment->in_file)
			store_save();
	}
	return why;
}

static size_t size_of_next(size_t needed)
{
	return roundup(MAX(needed + HEADER_BYTES, (store.count + 1) * SEGMENT_UNIT), SEGMENT_UNIT);
}

static void add_segment(struct segment segment)
{
	store.segments[store.count++] = segment;
	store.header.size += segment.size;
}

static const char *add_shared(size_t needed)
{
	const size_t size = size_of_next(needed);
	const char *why = store.count < MAX_SEGMENTS ? catch_up() : "it has too many pieces";
	char *memory = why ? NULL : map_more(size, &why);

	if (memory)
		add_segment((struct segment){ memory, memory, size });
	return why;
}

static bool add_private(size_t needed)
{
	const size_t size = size_of_next(needed);
	char *memory = MAP_FAILED;

	if (store.count < MAX_SEGMENTS)
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			      0);
	if (memory == MAP_FAILED)
		return false;
	add_segment((struct segment){ memory, NULL, size });
	store.header.flags |= RESULT_INCOMPLETE;
	if (file_header())
		__atomic_fetch_or(&file_header()->flags, RESULT_INCOMPLETE, __ATOMIC_RELEASE);
	return true;
}

static void enter_next(void)
{
	pad(store.room);
	if (writes_privately())
		store_save();
	store.free = store.segments[store.entered].start;
	store.room = store.segments[store.entered].size;
	if (store.entered++)
		return;
	store_advance(sizeof(struct result_header));
	pad(HEADER_BYTES - sizeof(struct result_header));
}

struct room_request {
	size_t size;
	const char *why;
};

/* The file is kept a segment ahead, so that a failure to grow costs nothing until that is full. */
static void make_room(void *data)
{
	struct room_request *request = data;

	if (store.entered == store.count && request->size <= store.room)
		add_shared(0);
	while (request->size > store.room || (writes_privately() && store.entered < store.count)) {
		if (store.entered == store.count) {
			request->why = add_shared(request->size);
			if (request->why && !add_private(request->size))
				return;
		}
		enter_next();
	}
}

void *store_room(size_t size, const char **why)
{
	struct room_request request = { size, NULL };

	if (size > store.room || store.entered == store.count || writes_privately())
		on_spare_stack(make_room, &request);
	*why = store.process.folder ? request.why : NULL;
	return size <= store.room ? store.free : NULL;
}

const char *store_reserve(size_t size)
{
	return add_shared(size + SEGMENT_UNIT);
}

void store_open(const struct writer_process *process)
{
	struct proc_stat stat;

	proc_read_stat(PROC_SELF, &stat);
	memset(&store, 0, sizeof(store));
	store.process = *process;
	store.header = (struct result_header){
		.magic = RESULT_MAGIC,
		.byte_order = RESULT_BYTE_ORDER,
		.version = RESULT_VERSION,
		.header_size = sizeof(store.header),
		.flags = process->is_picked ? RESULT_PICKED : 0,
		.pid = getpid(),
		.rank = process->rank,
		.start_ticks = stat.start_ticks,
		.opened_ns = clock_wall(),
		.job_size = process->job_size,
	};
}

void store_finish(void)
{
	bool is_whole;

	if (!(store.header.flags & RESULT_INCOMPLETE))
		return;
	is_whole = !catch_up();
	store_save();
	/* Later destructors may still call libfabric. */
	for (size_t i = 0; i < store.count && store.segments[i].in_file; i++) {
		struct segment *segment = &store.segments[i];

		if (segment->in_file != segment->start &&
		    mremap(segment->in_file, segment->size, segment->size,
			   MREMAP_MAYMOVE | MREMAP_FIXED, segment->start) != MAP_FAILED)
			segment->in_file = segment->start;
	}
	if (is_whole && file_header())
		__atomic_fetch_and(&file_header()->flags, ~RESULT_INCOMPLETE, __ATOMIC_RELEASE);
}

bool store_is_open(void)
{
	return store.count && store.process.folder;
}

const char *store_path(void)
{
	return file_header() ? store.file.path : NULL;
}

uint64_t store_opened_ns(void)
{
	return store.header.opened_ns;
}

void store_mark_exited(void)
{
	if (!file_header())
		return;
	file_header()->exited_ns = clock_wall();
	__atomic_fetch_or(&file_header()->flags, RESULT_EXITED, __ATOMIC_RELEASE);
}

size_t store_read(void *unused, uint64_t offset, void *bytes, size_t length)
{
	const struct segment *segment = store.segments;
	struct result_header header = store.header;

	(void)unused;
	if (!offset) {
		header.flags = (header.flags & ~RESULT_INCOMPLETE) | RESULT_EXITED;
		header.exited_ns = file_header()->exited_ns;
		memcpy(bytes, &header, MIN(length, sizeof(header)));
		return MIN(length, sizeof(header));
	}
	if (offset >= header.size)
		return 0;
	for (; offset >= segment->size; segment++)
		offset -= segment->size;
	length = MIN(length, segment->size - offset);
	memcpy(bytes, segment->start + offset, length);
	return length;
}

/* Not unmapped: a call that forked from inside a shim still stores to its counters. */
void store_leave_parent(void)
{
	KEEP_ERRNO();

	for (size_t i = 0; i < store.count; i++) {
		if (store.segments[i].in_file)
			(void)mmap(store.segments[i].in_file, store.segments[i].size,
				   PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
	}
	file_forget(&store.file);
	memset(&store, 0, sizeof(store));
}
