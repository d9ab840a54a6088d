/*
 * The file is read, not mapped: cutting a mapped file would end the reader with SIGBUS. Chunks of
 * an unknown type, and rings, are never loaded, however large.
 */
#include "results/reader/parse.h"

#include <string.h>
#include <sys/param.h>

#include "base/heap.h"
#include "results/reader/draft.h"
#include "results/reader/profile_chunks.h"
#include "results/reader/traffic.h"

#define CAUSE_TRUNCATED "it is truncated"
/* The members from here on were appended later. */
#define LEAST_HEADER offsetof(struct result_header, job_size)
#define MAX_KNOWN_CHUNK (UINT32_C(16) << 20)

struct source {
	read_fn *read;
	void *from;
};

static bool read_all(const struct source *source, uint64_t offset, void *bytes, size_t length)
{
	return !length || source->read(source->from, offset, bytes, length) == length;
}

static const char *read_header(const struct source *source, struct result_header *header)
{
	const size_t got = source->read(source->from, 0, header, sizeof(*header));
	char last;

	if (memcmp(header, RESULT_MAGIC,
		   got < sizeof(header->magic) ? got : sizeof(header->magic)) != 0)
		return "it is not an lfi result file";
	if (got < offsetof(struct result_header, header_size))
		return CAUSE_TRUNCATED;
	if (header->byte_order != RESULT_BYTE_ORDER)
		return "it was written with another byte order";
	if (header->version > RESULT_VERSION)
		return "its format is newer than this lfi";
	if (got < LEAST_HEADER)
		return CAUSE_TRUNCATED;
	if (!header->version || header->header_size < LEAST_HEADER || header->header_size % 8 ||
	    header->used < header->header_size)
		return "it is damaged: its header makes no sense";
	if (header->header_size < sizeof(*header))
		memset((char *)header + header->header_size, 0,
		       sizeof(*header) - header->header_size);
	/* Measured after the header was read, since a live file grows. */
	return read_all(source, MAX(header->used, header->size) - 1, &last, 1) ? NULL
									       : CAUSE_TRUNCATED;
}

static const char *read_twice(struct process_draft *draft, const struct source *source,
			      const struct chunk *first)
{
	struct chunk *later = heap_resize(NULL, 1, first->size);
	const char *cause = CAUSE_TRUNCATED;

	if (!later)
		return CAUSE_NO_MEMORY;
	if (read_all(source, draft->offset, later, first->size))
		cause = draft_add_chunk(draft, first, later);
	heap_free(later);
	return cause;
}

static const char *read_chunk(struct process_draft *draft, const struct source *source,
			      const struct chunk *head)
{
	const size_t rest = head->size - sizeof(*head);
	const char *cause = CAUSE_TRUNCATED;
	struct chunk *chunk;

	if (!chunk_is_known(head->type))
		return NULL;
	if (head->fixed_size < sizeof(*head) || head->fixed_size > head->size ||
	    head->size > MAX_KNOWN_CHUNK)
		return "it is damaged: the sizes of a chunk make no sense";
	chunk = heap_resize(NULL, 1, head->size);
	if (!chunk)
		return CAUSE_NO_MEMORY;
	*chunk = *head;
	if (read_all(source, draft->offset + sizeof(*head), chunk + 1, rest))
		cause = head->type == CHUNK_PENDING ? read_twice(draft, source, chunk)
						    : draft_add_chunk(draft, chunk, chunk);
	heap_free(chunk);
	return cause;
}

static bool is_of_another_run(const struct process_draft *draft)
{
	return draft->job->run_id && draft->process.run_id &&
	       strcmp(draft->job->run_id, draft->process.run_id) != 0;
}

static const char *read_chunks(struct process_draft *draft, const struct source *source,
			       uint64_t left)
{
	while (left) {
		struct chunk head;
		const char *cause;

		if (!read_all(source, draft->offset, &head, sizeof(head)))
			return CAUSE_TRUNCATED;
		if (head.size < sizeof(head) || head.size % 8 || head.size > left)
			return "it is damaged: a chunk does not end where another could start";
		cause = read_chunk(draft, source, &head);
		if (cause || is_of_another_run(draft))
			return cause;
		left -= head.size;
		draft->offset += head.size;
	}
	if (!draft->process.program)
		return "it describes no process";
	if (draft->process.is_incomplete &&
	    !process_warn(
		    draft->job, &draft->process,
		    "the result file could not grow in time, so some results are missing or out of date"))
		return CAUSE_NO_MEMORY;
	return draft_commit_traffic(draft) && draft_commit_profile(draft) && draft_commit(draft)
		       ? NULL
		       : CAUSE_NO_MEMORY;
}

const char *parse_source(struct job *job, read_fn *read, void *from)
{
	const struct source source = { read, from };
	struct result_header header = { 0 };
	struct process_draft draft = { .job = job };
	const char *cause = read_header(&source, &header);

	if (cause)
		return cause;
	draft.process = (struct process){
		.pid = header.pid,
		.rank = header.rank < 0 ? -1 : header.rank,
		.job_size = header.job_size,
		.is_picked = header.flags & RESULT_PICKED,
		.is_incomplete = header.flags & RESULT_INCOMPLETE,
		.state = header.flags & RESULT_EXITED ? PROCESS_EXITED : PROCESS_DIED,
		.locks_file = header.flags & RESULT_LOCKED,
		.start_ticks = header.start_ticks,
		.opened_ns = header.opened_ns,
		.exited_ns = header.exited_ns,
	};
	draft.offset = header.header_size;
	cause = read_chunks(&draft, &source, header.used - header.header_size);
	draft_free_traffic(&draft.traffic);
	draft_free_profile(&draft.profile);
	draft_free(&draft);
	return cause;
}

struct place {
	FILE *stream;
	uint64_t offset; /* asking the stream may take a system call */
};

static size_t read_stream(void *from, uint64_t offset, void *bytes, size_t length)
{
	struct place *place = from;

	/* The flush empties the stream's buffer, which would give the same bytes again. */
	if (offset < place->offset)
		fflush(place->stream);
	if (offset != place->offset &&
	    (offset > INT64_MAX || fseeko(place->stream, (off_t)offset, SEEK_SET)))
		return 0;
	length = fread(bytes, 1, length, place->stream);
	place->offset = offset + length;
	return length;
}

const char *parse_results(struct job *job, FILE *stream)
{
	const char *cause = parse_source(job, read_stream, &(struct place){ stream, 0 });

	return cause && ferror(stream) ? "reading it failed" : cause;
}
