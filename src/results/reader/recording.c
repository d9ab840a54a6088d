/* The file is read, not mapped: cutting a mapped file would end the reader with SIGBUS. */
#include "results/reader/recording.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/text.h"
#include "results/reader/array.h"
#include "results/reader/draft.h"
#include "results/reader/parse.h"
#include "results/reader/read.h"
#include "results/reader/state.h"

#define CAUSE_CUT "it was cut while it was being read"
#define CAUSE_RING "it is damaged: the sizes of its ring make no sense"
#define CAUSE_SHAPE "it is damaged: the description of an op makes no sense"
#define MAX_SHAPE_STRINGS 1024

struct file_shape {
	struct event_shape shape;
	char name[64];
	struct field_info fields[RECORD_VALUES];
};

_Static_assert(RECORD_VALUES == OP_MAX_FIELDS, "a record's values become an event's");

static bool read_at(struct recording *recording, uint64_t offset, void *bytes, size_t length)
{
	if (fseeko(recording->stream, (off_t)offset, SEEK_SET) == 0 &&
	    fread(bytes, 1, length, recording->stream) == length)
		return true;
	recording->failure = CAUSE_CUT;
	return false;
}

/* Members that the writer did not have stay as they are. */
static bool read_fixed_part(struct recording *recording, const struct chunk *chunk, void *part,
			    size_t size)
{
	return read_at(recording, recording->walked, part,
		       chunk->fixed_size < size ? chunk->fixed_size : size);
}

/* RECORD_COMPLETION comes first, so that the table stays short. */
static size_t shape_index(uint16_t op)
{
	return (uint16_t)(op + 1);
}

/* Returns the string after @string, or the empty one at @end. */
static const char *take_word(struct text text, const char *string, const char *end)
{
	text_add_word(&text, string, (size_t)(end - string));
	text_string(&text);
	string += strlen(string);
	return string < end ? string + 1 : end;
}

static const char *add_shape(struct recording *recording, const struct chunk *chunk)
{
	const size_t tail = chunk->size - chunk->fixed_size;
	const size_t length = tail < MAX_SHAPE_STRINGS ? tail : MAX_SHAPE_STRINGS;
	char strings[MAX_SHAPE_STRINGS + 1] = "";
	struct shape_chunk fixed = { 0 };
	struct file_shape *shape;
	const char *next;

	if (!read_fixed_part(recording, chunk, &fixed, sizeof(fixed)) ||
	    !read_at(recording, recording->walked + chunk->fixed_size, strings, length))
		return CAUSE_CUT;
	if (fixed.field_count > RECORD_VALUES || !strings[0])
		return CAUSE_SHAPE;
	while (recording->shape_count <= shape_index(fixed.op))
		if (!ARRAY_APPEND(recording->shapes, recording->shape_count))
			return CAUSE_NO_MEMORY;
	if (recording->shapes[shape_index(fixed.op)])
		return NULL;
	shape = calloc(1, sizeof(*shape));
	if (!shape)
		return CAUSE_NO_MEMORY;
	shape->shape = (struct event_shape){ shape->name, fixed.field_count, { NULL } };
	next = take_word(TEXT_IN(shape->name), strings, strings + length);
	for (size_t i = 0; i < fixed.field_count; i++) {
		next = take_word(TEXT_IN(shape->fields[i].label), next, strings + length);
		shape->fields[i].style = fixed.styles[i];
		shape->shape.fields[i] = &shape->fields[i];
	}
	recording->shapes[shape_index(fixed.op)] = shape;
	return NULL;
}

static const char *add_ring(struct recording *recording, const struct chunk *chunk)
{
	const bool has_calls = chunk->type == CHUNK_RING;
	uint64_t *offset = has_calls ? &recording->ring_offset : &recording->waits_offset;
	struct ring_chunk ring = { 0 };

	if (*offset)
		return "it is damaged: it has two rings";
	if (!read_fixed_part(recording, chunk, &ring, sizeof(ring)))
		return CAUSE_CUT;
	if (chunk->fixed_size < offsetof(struct ring_chunk, reserved) || !ring.capacity ||
	    ring.record_size < (has_calls ? SHORTEST_RECORD : sizeof(struct wait_record)) ||
	    (uint64_t)ring.capacity * ring.record_size > chunk->size - chunk->fixed_size)
		return CAUSE_RING;
	*(has_calls ? &recording->ring : &recording->wait_ring) = ring;
	*offset = recording->walked;
	return NULL;
}

static bool walk_new_chunks(struct recording *recording)
{
	struct result_header header;
	struct chunk chunk;

	if (!read_at(recording, 0, &header, sizeof(header)))
		return false;
	if (!recording->walked)
		recording->walked = header.header_size;
	while (!recording->failure && recording->walked < header.used &&
	       read_at(recording, recording->walked, &chunk, sizeof(chunk))) {
		const bool is_ring = chunk.type == CHUNK_RING || chunk.type == CHUNK_WAITS;
		const bool is_ours = is_ring || chunk.type == CHUNK_SHAPE;

		if (chunk.size < sizeof(chunk) || chunk.size > header.used - recording->walked ||
		    (is_ours && chunk.fixed_size > chunk.size))
			recording->failure = "it is damaged: the sizes of a chunk make no sense";
		else if (chunk.type == CHUNK_SHAPE)
			recording->failure = add_shape(recording, &chunk);
		else if (is_ring)
			recording->failure = add_ring(recording, &chunk);
		recording->walked += chunk.size;
	}
	return !recording->failure;
}

static bool read_head(struct recording *recording, uint64_t ring_offset, uint64_t *head)
{
	return read_at(recording, ring_offset + offsetof(struct ring_chunk, head), head,
		       sizeof(*head));
}

static bool refresh_state(struct recording *recording)
{
	struct result_header header;

	if (recording->process->state != PROCESS_RUNNING)
		return true;
	if (!read_at(recording, 0, &header, sizeof(header)))
		return false;
	recording->process->state = header.flags & RESULT_EXITED ? PROCESS_EXITED : PROCESS_DIED;
	process_find_state(&recording->job, recording->process, fileno(recording->stream));
	return true;
}

/*
 * Reads the state, then the head, then the shapes. That way the head of an ended process is final,
 * and every record before the head has its shape.
 */
bool recording_refresh(struct recording *recording)
{
	if (recording->failure || !refresh_state(recording))
		return false;
	if (!recording->ring_offset && !walk_new_chunks(recording))
		return false;
	return !recording->ring_offset ||
	       (read_head(recording, recording->ring_offset, &recording->ring.head) &&
		walk_new_chunks(recording));
}

/* An older writer's records are shorter. */
static void spread_out(struct record *records, size_t count, size_t size)
{
	while (count--) {
		memmove(&records[count], (char *)records + count * size, size);
		memset((char *)&records[count] + size, 0, sizeof(*records) - size);
	}
}

static bool read_records(struct recording *recording, uint64_t first, size_t count,
			 struct record *records)
{
	const struct ring_chunk *ring = &recording->ring;
	const uint64_t start = recording->ring_offset + ring->chunk.fixed_size;
	const size_t size = MIN(ring->record_size, sizeof(*records));

	for (size_t done = 0, piece; done < count; done += piece) {
		const uint64_t place = (first + done) % ring->capacity;

		piece = count - done;
		if (piece > ring->capacity - place)
			piece = ring->capacity - place;
		/* A newer writer's records are longer. */
		if (ring->record_size > size)
			piece = 1;
		if (!read_at(recording, start + place * ring->record_size, records + done,
			     piece * size))
			return false;
		if (size < sizeof(*records))
			spread_out(records + done, piece, size);
	}
	return true;
}

bool recording_read(struct recording *recording, uint64_t first, size_t count,
		    struct record_block *block)
{
	uint64_t head;

	/* The head is read after the records, so that it shows any write that overwrote them. */
	if (recording->failure || !read_records(recording, first, count, block->records) ||
	    !read_head(recording, recording->ring_offset, &head))
		return false;
	for (size_t i = 0; i < count; i++) {
		if (block->records[i].stamp == record_stamp(&block->records[i], first + i))
			block->states[i] = RECORD_WHOLE;
		else if (first + i < less_or_zero(head, recording->ring.capacity))
			block->states[i] = RECORD_OVERWRITTEN;
		else
			block->states[i] = RECORD_UNFINISHED;
	}
	return true;
}

/* Reads from number @first on, and returns how many it has read: at most up to the ring's end. */
static size_t read_some_waits(struct recording *recording, uint64_t first, uint64_t most,
			      struct wait_record waits[RECORDING_BLOCK])
{
	const struct ring_chunk *ring = &recording->wait_ring;
	const uint64_t place = first % ring->capacity;
	/* A newer writer's records are longer. */
	const size_t count = ring->record_size > sizeof(*waits)
				     ? 1
				     : MIN(MIN(most, RECORDING_BLOCK), ring->capacity - place);

	return read_at(recording,
		       recording->waits_offset + ring->chunk.fixed_size + place * ring->record_size,
		       waits, count * sizeof(*waits))
		       ? count
		       : 0;
}

bool recording_read_waits(struct recording *recording, struct wait_record **waits, size_t *count,
			  bool *is_cut)
{
	const uint32_t capacity = recording->wait_ring.capacity;
	struct wait_record block[RECORDING_BLOCK];
	uint64_t end = 0, head;

	if (recording->waits_offset && !read_head(recording, recording->waits_offset, &end))
		return false;
	*is_cut = end > capacity;
	for (uint64_t first = less_or_zero(end, capacity), got; first < end; first += got) {
		got = read_some_waits(recording, first, end - first, block);
		if (!got || !read_head(recording, recording->waits_offset, &head))
			return false;
		for (size_t i = 0; i < got; i++) {
			/* The end of one that is being overwritten may be the next one's. */
			if (first + i < less_or_zero(head, capacity) ||
			    block[i].stamp != wait_stamp(&block[i], first + i))
				continue;
			if (!ARRAY_APPEND(*waits, *count)) {
				recording->failure = CAUSE_NO_MEMORY;
				return false;
			}
			(*waits)[*count - 1] = block[i];
		}
	}
	return true;
}

const struct event_shape *recording_shape(const struct recording *recording, uint16_t op)
{
	static const struct event_shape unknown = { .name = "unknown" };
	const size_t index = shape_index(op);

	if (index < recording->shape_count && recording->shapes[index])
		return &recording->shapes[index]->shape;
	return &unknown;
}

static const char *open_stream(struct recording *recording, FILE *stream)
{
	const char *cause;

	*recording = (struct recording){ .stream = stream };
	/* A buffer would hold stale copies of what a running process changes. */
	setvbuf(stream, NULL, _IONBF, 0);
	cause = parse_results(&recording->job, stream);
	if (!cause) {
		recording->process = &recording->job.processes[0];
		if (recording_refresh(recording))
			return NULL;
		cause = recording->failure;
	}
	recording_close(recording);
	return cause;
}

const char *recording_open_file(struct recording *recording, const char *path)
{
	struct stat file;
	const char *cause;
	FILE *stream = open_regular(AT_FDCWD, path, true, &file, &cause);

	if (!stream)
		return cause;
	cause = open_stream(recording, stream);
	if (cause)
		return cause;
	recording->process->device = file.st_dev;
	recording->process->inode = file.st_ino;
	process_find_state(&recording->job, recording->process, fileno(stream));
	return NULL;
}

const char *recording_open_memory(struct recording *recording, const void *bytes, size_t length)
{
	FILE *stream = fmemopen((void *)bytes, length, "r");

	return stream ? open_stream(recording, stream) : strerror(errno);
}

void recording_close(struct recording *recording)
{
	for (size_t i = 0; i < recording->shape_count; i++)
		free(recording->shapes[i]);
	free(recording->shapes);
	job_free(&recording->job);
	fclose(recording->stream);
	*recording = (struct recording){ 0 };
}
