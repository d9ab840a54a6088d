#include "output/html/packer.h"

#include <stdlib.h>

#include "base/heap.h"
#include "output/emitter.h"
#include "results/reader/array.h"
#include "results/reader/set.h"

#define LETTERS 26
#define LONG_PIECE 64

struct numbered_piece {
	const char *start;
	size_t length;
	size_t number;
};

static int compare_pieces(const void *left, const void *right)
{
	const struct numbered_piece *a = left, *b = right;

	return COMPARE(a->length, b->length) ?: memcmp(a->start, b->start, a->length);
}

/* NULL if memory ran out. */
static const struct numbered_piece *find_piece(struct packer *packer, const char *start,
					       size_t length)
{
	struct numbered_piece key = { start, length, packer->piece_count };
	const struct numbered_piece *found = set_find(packer->numbers, &key, compare_pieces);
	char **copy = found ? NULL : ARRAY_APPEND(packer->pieces, packer->piece_count);

	if (!copy)
		return found;
	key.start = *copy = strndup(start, length);
	return *copy ? set_add(&packer->numbers, &key, sizeof(key), compare_pieces) : NULL;
}

/* Up to the next tag. A long list is cut too, since often only one item differs. */
static size_t piece_length(const char *start, size_t rest)
{
	size_t length = 1;

	while (length < rest && start[length] != '<' &&
	       (length < LONG_PIECE || start[length - 1] != ','))
		length++;
	return length;
}

static void write_number(FILE *stream, size_t number)
{
	char digits[16], *first = digits + sizeof(digits);

	*--first = '\0';
	*--first = (char)('A' + number % LETTERS);
	while (number /= LETTERS)
		*--first = (char)('a' + number % LETTERS);
	fputs(first, stream);
}

bool packer_open(struct packer *packer, struct page *out)
{
	*packer = (struct packer){ .page = *out, .out = out };
	packer->page.stream = open_memstream(&packer->fragment, &packer->fragment_size);
	out->out_of_memory |= !packer->page.stream;
	return packer->page.stream;
}

void packer_flush(struct packer *packer)
{
	const bool is_whole = !ferror(packer->page.stream) && fflush(packer->page.stream) == 0;
	const size_t size = is_whole ? packer->fragment_size : 0;
	FILE *stream = packer->out->stream;

	packer->out->out_of_memory |= !is_whole || packer->page.out_of_memory;
	putc_unlocked('"', stream);
	for (size_t done = 0, length; done < size; done += length) {
		const char *start = packer->fragment + done;
		const struct numbered_piece *piece;

		length = piece_length(start, size - done);
		piece = find_piece(packer, start, length);
		packer->out->out_of_memory |= !piece;
		if (piece)
			write_number(stream, piece->number);
	}
	putc_unlocked('"', stream);
	packer->out->out_of_memory |= fseek(packer->page.stream, 0, SEEK_SET) != 0;
}

void packer_close(struct packer *packer)
{
	FILE *stream = packer->out->stream;

	putc_unlocked('[', stream);
	for (size_t i = 0; i < packer->piece_count; i++) {
		fputs(i ? "," : "", stream);
		json_write_string(stream, packer->pieces[i] ?: "");
		free(packer->pieces[i]);
	}
	putc_unlocked(']', stream);
	heap_free((void *)packer->pieces);
	set_free(packer->numbers);
	fclose(packer->page.stream);
	free(packer->fragment);
}
