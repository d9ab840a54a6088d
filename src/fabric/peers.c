#include "fabric/peers.h"

#include "actions/random.h"
#include "fabric/address.h"
#include "fabric/process.h"
#include "results/layout_track.h"
#include "results/lock.h"
#include "results/writer.h"

#define FIRST_BITS 4
/* Of peers and names together, so that a server's file does not grow with its clients for ever. */
#define MAX_CHUNKS 65536

/* Read without a lock. A page that has been outgrown is kept, since a thread may still be in it. */
struct page {
	struct page *outgrown;
	uint32_t bits;
	uint32_t count;
	uint32_t generation; /* of the process whose file the chunks are in */
	struct place {
		uint64_t peer;
		struct peer_chunk *chunk; /* NULL after fi_av_remove() */
		bool is_taken;
	} places[];
};

struct book {
	const struct object *owner;
	uint32_t number;
	uint64_t mask; /* the rest of an fi_addr_t picks a context of a scalable endpoint */
	struct page *page;
};

static uint32_t book_count, chunk_count;

static bool is_connected(const struct object *object)
{
	return object->kind == KIND_ENDPOINT && object->channel->type == ENDPOINT_MSG;
}

void peers_open(struct object *object, const struct adoption *adoption)
{
	const struct fi_av_attr *attr = object->kind == KIND_AV ? adoption->attr : NULL;
	const int context_bits = MEMBER(attr, rx_ctx_bits);

	object->directs_receives = adoption->info
					   ? adoption->info->caps & FI_DIRECTED_RECV
					   : object->parent && object->parent->directs_receives;
	if (!object->channel->provider->names_peers || adoption->is_alias ||
	    !(attr || is_connected(object)))
		return;
	object->book = malloc(sizeof(*object->book));
	if (!object->book) {
		complain_of_memory();
		return;
	}
	*object->book =
		(struct book){ object, ++book_count, UINT64_MAX >> (context_bits & 63), NULL };
}

void peers_bind(struct object *object, const struct object *bound)
{
	if (bound->kind == KIND_AV && !object->book && !is_connected(object))
		object->book = bound->book;
}

/* An endpoint that borrows a book is closed by now, or else it would hold the owner. */
void peers_free(struct object *object)
{
	struct book *book = object->book;

	if (!book || !(object->kind == KIND_AV || is_connected(object)))
		return;
	while (book->page) {
		struct page *page = book->page;

		book->page = page->outgrown;
		free(page);
	}
	free(book);
}

/* Contexts and aliases use their endpoint's. */
static struct book *book_of(const struct object *endpoint)
{
	while (!endpoint->book && kind_is_endpoint(endpoint->parent->kind))
		endpoint = endpoint->parent;
	return endpoint->book;
}

uint32_t peers_book_number(const struct object *endpoint)
{
	const struct book *book = book_of(endpoint);

	return book ? book->number : 0;
}

static uint64_t plain_address(const struct book *book, uint64_t peer)
{
	if (!book || peer == FI_ADDR_UNSPEC)
		return peer;
	return is_connected(book->owner) ? FI_ADDR_UNSPEC : peer & book->mask;
}

uint64_t peers_plain_address(const struct object *endpoint, uint64_t peer)
{
	return plain_address(book_of(endpoint), peer);
}

/* Where @peer is, or else where it would go. */
static struct place *place_of(struct page *page, uint64_t peer)
{
	size_t index = peer * RANDOM_STEP >> (64 - page->bits);

	while (ACQUIRE(&page->places[index].is_taken) && page->places[index].peer != peer)
		index = (index + 1) % BIT(page->bits);
	return &page->places[index];
}

static struct page *current_page(const struct book *book)
{
	struct page *page = ACQUIRE(&book->page);

	return page && page->generation == process.generation ? page : NULL;
}

static struct peer_chunk *find(const struct book *book, uint64_t peer)
{
	struct page *page = current_page(book);
	const struct place *place = page ? place_of(page, peer) : NULL;

	return place && ACQUIRE(&place->is_taken) && place->peer == peer ? ACQUIRE(&place->chunk)
									 : NULL;
}

static void put(struct page *page, uint64_t peer, struct peer_chunk *chunk)
{
	struct place *place = place_of(page, peer);

	RELEASE(&place->chunk, chunk);
	if (place->is_taken)
		return;
	place->peer = peer;
	RELEASE(&place->is_taken, true);
	page->count++;
}

static bool make_room(struct book *book)
{
	struct page *old = current_page(book), *page;
	const uint32_t bits = old ? old->bits + 1 : FIRST_BITS;

	if (old && old->count < BIT(old->bits) / 2)
		return true;
	page = calloc(1, sizeof(*page) + BIT(bits) * sizeof(page->places[0]));
	if (!page) {
		complain_of_memory();
		return false;
	}
	page->outgrown = book->page;
	page->generation = process.generation;
	page->bits = bits;
	for (size_t i = 0; old && i < BIT(old->bits); i++) {
		if (old->places[i].chunk)
			put(page, old->places[i].peer, old->places[i].chunk);
	}
	RELEASE(&book->page, page);
	return true;
}

static void *append(enum chunk_type type, const void *fixed, size_t size,
		    const struct address *address)
{
	static bool said_full;
	LOCKED();
	const struct address_text spelled = address_spell(address);
	const char *text = spelled.text;

	if (chunk_count == MAX_CHUNKS) {
		complain_once(&said_full,
			      "more than %d addresses are in use; the rest are not counted by peer",
			      MAX_CHUNKS);
		return NULL;
	}
	RELAXED_ADD(&chunk_count, 1);
	return writer_append_strings(type, fixed, size, &text, 1);
}

static struct peer_chunk *add(struct book *book, const struct peer_chunk *fixed,
			      const struct address *address)
{
	LOCKED();
	struct peer_chunk *chunk = find(book, fixed->peer);

	if (!chunk && make_room(book)) {
		chunk = append(CHUNK_PEER, fixed, sizeof(*fixed), address);
		if (chunk)
			put(book->page, fixed->peer, chunk);
	}
	return chunk;
}

static bool note_name(const struct object *endpoint)
{
	const struct name_chunk fixed = { .channel = (uint32_t)endpoint->channel->index };
	const struct fid_pep *ep =
		(const struct fid_pep *)endpoint->fid; /* as any endpoint begins */
	struct address name = { .length = sizeof(name.bytes) };

	return ep->cm && ep->cm->getname &&
	       !REAL(cm_getname, ep)(endpoint->fid, name.bytes, &name.length) &&
	       append(CHUNK_NAME, &fixed, sizeof(fixed), &name);
}

void peers_note_name(struct object *endpoint)
{
	KEEP_ERRNO();

	if (endpoint->channel->provider->names_peers && !RELAXED_LOAD(&endpoint->is_named) &&
	    (endpoint->kind == KIND_ENDPOINT || endpoint->kind == KIND_SCALABLE ||
	     endpoint->kind == KIND_PASSIVE))
		RELAXED_STORE(&endpoint->is_named, note_name(endpoint));
}

static __attribute__((noinline)) struct peer_chunk *meet(struct book *book, uint64_t peer,
							 uint32_t channel)
{
	KEEP_ERRNO();
	const struct peer_chunk fixed = { .book = book->number, .channel = channel, .peer = peer };
	struct address address = { .length = sizeof(address.bytes) };
	void *fid = book->owner->fid;
	int result = -FI_ENOSYS;

	if (fid && is_connected(book->owner) && ((struct fid_ep *)fid)->cm->getpeer) {
		result = REAL(cm_getpeer, fid)(fid, address.bytes, &address.length);
	} else if (fid && book->owner->kind == KIND_AV && ((struct fid_av *)fid)->ops->lookup) {
		result = REAL(av_lookup, fid)(fid, peer, address.bytes, &address.length);
	}
	if (result)
		address.length = 0;
	return add(book, &fixed, &address);
}

void peers_note_post(const struct object *endpoint, const struct call *call)
{
	struct book *book = book_of(endpoint);
	const uint64_t peer = plain_address(book, call_field(call, FIELD_peer));
	const bool receives = op_infos[call->op].traits & OP_RECV;
	struct peer_chunk *chunk;

	/* A receive's source is often unused, and then it may be any number. */
	if (!book || (call_field(call, FIELD_post_flags) & FI_MULTICAST) ||
	    (!is_connected(book->owner) &&
	     (peer == FI_ADDR_UNSPEC || (receives && !endpoint->directs_receives))))
		return;
	chunk = find(book, peer);
	/* Until a connection is made, which a receive does not wait for, it has no peer. */
	if (unlikely(!chunk) && !(receives && is_connected(book->owner)))
		chunk = meet(book, peer, call->channel);
	if (chunk && !receives && (call->observations & OBSERVE_PEER)) {
		RELAXED_ADD(&chunk->calls, 1);
		RELAXED_ADD(&chunk->bytes, call_field(call, FIELD_bytes));
	}
}

int peers_remove(struct fid_av *av, fi_addr_t *addresses, size_t count, uint64_t flags)
{
	const int result = REAL(av_remove, av)(av, addresses, count, flags);
	struct book *book = object_of(av)->book;
	LOCKED();

	for (size_t i = 0; !result && i < count; i++) {
		if (find(book, addresses[i] & book->mask))
			put(book->page, addresses[i] & book->mask, NULL);
	}
	return result;
}
