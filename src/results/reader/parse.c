/*
 * The file is read, not mapped: cutting a mapped file would end the reader with SIGBUS. Chunks of
 * an unknown type, and rings, are never loaded, however large.
 */
#include "results/reader/parse.h"

#include <stdlib.h>
#include <string.h>

#include "results/reader/draft.h"

#define CAUSE_TRUNCATED "it is truncated"
/* The members from here on were appended later. */
#define LEAST_HEADER offsetof(struct result_header, job_size)
#define MAX_KNOWN_CHUNK (UINT32_C(16) << 20)

static const char *read_header(FILE *stream, struct result_header *header)
{
	const size_t got = fread(header, 1, sizeof(*header), stream);
	off_t length;

	if (ferror(stream))
		return "reading it failed";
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
	length = fseeko(stream, 0, SEEK_END) ? -1 : ftello(stream);
	if (length < 0 || (uint64_t)length < header->used || (uint64_t)length < header->size)
		return CAUSE_TRUNCATED;
	return fseeko(stream, header->header_size, SEEK_SET) ? CAUSE_TRUNCATED : NULL;
}

static const char *read_twice(struct draft *draft, FILE *stream, const struct chunk *first)
{
	struct chunk *later = malloc(first->size);
	const char *cause = CAUSE_TRUNCATED;

	if (!later)
		return CAUSE_NO_MEMORY;
	/* The flush empties the stream's buffer, which would give the same bytes again. */
	fflush(stream);
	if (fseeko(stream, (off_t)draft->offset, SEEK_SET) == 0 &&
	    fread(later, 1, first->size, stream) == first->size)
		cause = draft_add_chunk(draft, first, later);
	free(later);
	return cause;
}

static const char *read_chunk(struct draft *draft, FILE *stream, const struct chunk *head)
{
	const size_t rest = head->size - sizeof(*head);
	const char *cause = CAUSE_TRUNCATED;
	struct chunk *chunk;

	if (!chunk_is_known(head->type))
		return fseeko(stream, (off_t)rest, SEEK_CUR) ? CAUSE_TRUNCATED : NULL;
	if (head->fixed_size < sizeof(*head) || head->fixed_size > head->size ||
	    head->size > MAX_KNOWN_CHUNK)
		return "it is damaged: the sizes of a chunk make no sense";
	chunk = malloc(head->size);
	if (!chunk)
		return CAUSE_NO_MEMORY;
	*chunk = *head;
	if (fread(chunk + 1, 1, rest, stream) == rest)
		cause = head->type == CHUNK_PENDING ? read_twice(draft, stream, chunk)
						    : draft_add_chunk(draft, chunk, chunk);
	free(chunk);
	return cause;
}

static bool is_of_another_run(const struct draft *draft)
{
	return draft->job->run_id && draft->process.run_id &&
	       strcmp(draft->job->run_id, draft->process.run_id) != 0;
}

static const char *read_chunks(struct draft *draft, FILE *stream, uint64_t left)
{
	while (left) {
		struct chunk head;
		const char *cause;

		if (fread(&head, sizeof(head), 1, stream) != 1)
			return CAUSE_TRUNCATED;
		if (head.size < sizeof(head) || head.size % 8 || head.size > left)
			return "it is damaged: a chunk does not end where another could start";
		cause = read_chunk(draft, stream, &head);
		if (cause || is_of_another_run(draft))
			return cause;
		left -= head.size;
		draft->offset += head.size;
	}
	if (!draft->process.program)
		return "it describes no process";
	return draft_commit(draft) ? NULL : CAUSE_NO_MEMORY;
}

const char *parse_results(struct job *job, FILE *stream)
{
	struct result_header header = { 0 };
	struct draft draft = { .job = job };
	const char *cause = read_header(stream, &header);

	if (cause)
		return cause;
	draft.process = (struct process){
		.pid = header.pid,
		.rank = header.rank < 0 ? -1 : header.rank,
		.job_size = header.job_size,
		.is_picked = header.flags & RESULT_PICKED,
		.state = header.flags & RESULT_EXITED ? PROCESS_EXITED : PROCESS_DIED,
		.locks_file = header.flags & RESULT_LOCKED,
		.start_ticks = header.start_ticks,
		.opened_ns = header.opened_ns,
		.exited_ns = header.exited_ns,
	};
	draft.offset = header.header_size;
	cause = read_chunks(&draft, stream, header.used - header.header_size);
	draft_free(&draft);
	return cause;
}
