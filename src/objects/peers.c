#include "objects/peers.h"

#include "base/clock.h"
#include "objects/peer_map.h"
#include "results/writer.h"
#include "runtime/lock.h"

/* Of peers and names together, so that a server's file does not grow with its clients for ever. */
#define MAX_CHUNKS 65536

/* FI_EVENT and FI_AV_MAP, which the headers of libfabric 2 deprecate. */
#define AV_EVENT_FLAG BIT(24)
#define AV_MAP_TYPE 1

/* The peers of an AV or of a connected endpoint. */
struct peers {
	const struct object *owner;
	uint32_t number;
	uint64_t mask; /* the rest of an fi_addr_t picks a context of a scalable endpoint */
	bool is_connected;
	bool is_shared;	      /* a named AV, which other processes fill too */
	bool is_asynchronous; /* FI_EVENT: an insertion returns 0, and no fi_addr_t yet */
	bool has_removed;
	bool is_guessed; /* lfi cannot be sure which fi_addr_t an insertion has given */
	struct peer_map map;
};

static uint32_t map_count, chunk_count;
static uint64_t serial;

static bool is_connected(const struct object *object)
{
	return object->kind == KIND_ENDPOINT && object->channel->type == ENDPOINT_MSG;
}

/* A domain's AVs and endpoints share one, since only an endpoint's name shows the length. */
static struct address_format *format_of(struct object *object)
{
	while (object->kind != KIND_DOMAIN && object->kind != KIND_PASSIVE && object->parent)
		object = object->parent;
	return &object->address_format;
}

static void *append(enum chunk_type type, const void *fixed, size_t size, const char *address)
{
	static bool said_full;
	LOCKED();

	if (chunk_count == MAX_CHUNKS) {
		complain_once(&said_full,
			      "more than %d addresses are in use; the rest are not counted by peer",
			      MAX_CHUNKS);
		return NULL;
	}
	chunk_count++;
	return writer_append_strings(type, fixed, size, &address, 1);
}

/* A name may hold bytes that the provider leaves as they were, and so differ from call to call. */
static void note_name(struct object *endpoint, const void *address, size_t length)
{
	KEEP_ERRNO();
	const struct name_chunk fixed = { .channel = (uint32_t)endpoint->channel->index,
					  .endpoint_ns = endpoint->opened_ns };
	const uint64_t digest = address_digest(address, length);

	if (__atomic_exchange_n(&endpoint->name_digest, digest, __ATOMIC_RELAXED) != digest)
		append(CHUNK_NAME, &fixed, sizeof(fixed), address_spell(address, length).text);
}

static void open_peers(struct object *object, const struct fi_av_attr *attr)
{
	object->peers = malloc(sizeof(*object->peers));
	if (!object->peers) {
		complain_of_memory();
		return;
	}
	*object->peers = (struct peers){ .owner = object,
					 .number = ++map_count,
					 .mask = UINT64_MAX >> (MEMBER(attr, rx_ctx_bits) & 63),
					 .is_connected = is_connected(object),
					 .is_shared = MEMBER(attr, name),
					 .is_asynchronous = (MEMBER(attr, flags) & AV_EVENT_FLAG) &&
							    attr->type != AV_MAP_TYPE };
}

void peers_open(struct object *object, const struct adoption *adoption)
{
	const struct fi_info *info = adoption->info;

	if (kind_is_endpoint(object->kind))
		object->opened_ns = clock_wall();
	object->directs_receives = info ? info->caps & FI_DIRECTED_RECV
					: object->parent && object->parent->directs_receives;
	if (!object->channel->names_peers || adoption->is_alias)
		return;
	object->address_format = address_format_of(info, object->channel->provider);
	if (object->kind == KIND_AV || is_connected(object))
		open_peers(object, object->kind == KIND_AV ? adoption->attr : NULL);
	if (!info || !kind_is_endpoint(object->kind))
		return;
	if (object->peers && info->dest_addr)
		peer_map_insert(&object->peers->map, FI_ADDR_UNSPEC,
				address_spell(info->dest_addr, info->dest_addrlen).text, false);
	/* A service on a well-known address never asks for its name. */
	if (!is_connected(object) &&
	    address_is_complete(format_of(object), info->src_addr, info->src_addrlen))
		note_name(object, info->src_addr, info->src_addrlen);
}

void peers_bind(struct object *object, const struct object *bound)
{
	if (bound->kind == KIND_AV && !object->peers && !is_connected(object)) {
		object->peers = bound->peers;
		object->peer_map_number = bound->peers ? bound->peers->number : 0;
	}
}

/* An endpoint that shares an AV's peers is closed by now, since it holds a reference to the AV. */
void peers_free(struct object *object)
{
	if (!object->peers || !(object->kind == KIND_AV || is_connected(object)))
		return;
	peer_map_free(&object->peers->map);
	free(object->peers);
}

/* Contexts and aliases use their endpoint's. */
static struct peers *peers_of(const struct object *endpoint)
{
	while (!endpoint->peers && kind_is_endpoint(endpoint->parent->kind))
		endpoint = endpoint->parent;
	return endpoint->peers;
}

uint32_t peers_find_map_number(const struct object *endpoint)
{
	const struct peers *peers = peers_of(endpoint);

	return peers ? peers->number : 0;
}

static uint64_t plain_address(const struct peers *peers, uint64_t peer)
{
	if (!peers || peer == FI_ADDR_UNSPEC)
		return peer;
	return peers->is_connected ? FI_ADDR_UNSPEC : peer & peers->mask;
}

uint64_t peers_plain_address(const struct object *endpoint, uint64_t peer)
{
	return plain_address(peers_of(endpoint), peer);
}

const char *peers_address(const struct object *endpoint, uint64_t peer)
{
	const struct peers *peers = peers_of(endpoint);
	const struct peer_chunk *chunk = peers ? peer_map_chunk(&peers->map, peer) : NULL;

	return chunk ? (const char *)(chunk + 1) : "";
}

uint32_t peers_rules(const struct object *endpoint, uint64_t peer)
{
	const struct peers *peers = peers_of(endpoint);
	const struct peer *found =
		peers ? peer_table_find(ACQUIRE(&peers->map.table), plain_address(peers, peer))
		      : NULL;

	return found ? RELAXED_LOAD(&found->rules) : 0;
}

enum peer_standing peers_standing(const struct object *endpoint, uint64_t peer)
{
	const struct peers *peers = peers_of(endpoint);
	const struct peer *found;

	if (!peers || peers->is_connected || peers->is_shared || RELAXED_LOAD(&peers->is_guessed))
		return PEER_MAY_BE_VALID;
	found = peer_table_find(ACQUIRE(&peers->map.table), plain_address(peers, peer));
	if (!found || !RELAXED_LOAD(&found->was_inserted))
		return PEER_NEVER_INSERTED;
	return RELAXED_LOAD(&found->insertions) ? PEER_MAY_BE_VALID : PEER_REMOVED;
}

bool peers_are_sure(const struct object *endpoint)
{
	const struct peers *peers = peers_of(endpoint);

	return peers && !peers->is_shared && !RELAXED_LOAD(&peers->is_guessed);
}

uint32_t peers_rules_of_call(const struct call *call)
{
	const uint32_t traits = op_infos[call->op].traits;
	const bool ignores_source = (traits & OP_RECV) && !call->object->directs_receives;

	/* The fi_addr_t of a group is no key of the AV. */
	if ((traits & OP_COLLECTIVE) || (call->hot.post_flags & FI_MULTICAST))
		return 0;
	if (call->object->kind == KIND_AV_SET)
		return peers_rules(call->object->parent, call->hot.peer);
	return peers_rules(call->object, ignores_source ? FI_ADDR_UNSPEC : call->hot.peer);
}

/* The server can tell which rank connected only by the port that the provider chose for it. */
static void ask_for_name(struct object *endpoint)
{
	char name[ADDRESS_MAX_BYTES] __attribute__((aligned(8)));
	size_t length = sizeof(name);
	struct fid *fid = endpoint->fid;

	if (((struct fid_ep *)fid)->cm->getname && !REAL(cm_getname, fid)(fid, name, &length))
		note_name(endpoint, name, length);
}

void peers_note_connection(struct object *endpoint, const void *address)
{
	KEEP_ERRNO();
	struct address_text spelled;

	if (!endpoint->peers || !is_connected(endpoint))
		return;
	if (endpoint->channel->asks_for_names)
		ask_for_name(endpoint);
	if (address && format_of(endpoint)->kind != ADDRESS_STRING &&
	    address_next(format_of(endpoint), address, &spelled)) {
		LOCKED();

		peer_map_insert(&endpoint->peers->map, FI_ADDR_UNSPEC, spelled.text, false);
	}
}

static bool is_resolved(struct peers *peers, uint64_t fi_addr)
{
	LOCKED();
	const struct peer *peer = peer_map_get(&peers->map, fi_addr);

	return peer && (peer->is_resolved || (peers->is_shared && !peer->address));
}

/* The providers that resolve a node and a service, or share an AV, can all be asked. */
static struct address_text look_up(const struct peers *peers, uint64_t fi_addr)
{
	char address[ADDRESS_MAX_BYTES] __attribute__((aligned(8)));
	size_t length = sizeof(address);
	struct fid_av *av = (struct fid_av *)peers->owner->fid;

	if (!av || !av->ops->lookup || REAL(av_lookup, av)(av, fi_addr, address, &length) ||
	    length > sizeof(address))
		length = 0;
	return address_spell(address, length);
}

static struct peer_chunk *add_chunk(struct peers *peers, const struct peer_chunk *fixed,
				    const char *fallback)
{
	LOCKED();
	struct peer *peer = peer_map_get(&peers->map, fixed->peer);
	const char *address = peer && peer->address ? peer->address : fallback;
	struct peer_chunk *chunk;

	if (!peer || peer->chunk)
		return peer ? peer->chunk : NULL;
	chunk = peer_map_take_spare(fixed->channel, address)
			?: append(CHUNK_PEER, fixed, sizeof(*fixed), address);
	if (chunk) {
		chunk->peer_map = fixed->peer_map;
		chunk->peer = fixed->peer;
		chunk->serial = ++serial;
	}
	RELEASE(&peer->chunk, chunk);
	return chunk;
}

static __attribute__((noinline)) struct peer_chunk *meet(struct peers *peers, uint64_t fi_addr,
							 uint32_t channel)
{
	KEEP_ERRNO();
	const struct peer_chunk fixed = { .peer_map = peers->number,
					  .channel = channel,
					  .peer = fi_addr };

	if (peers->owner->channel->asks_for_names && is_resolved(peers, fi_addr))
		return add_chunk(peers, &fixed, look_up(peers, fi_addr).text);
	return add_chunk(peers, &fixed, "");
}

struct peer_chunk *peers_meet(const struct call *call)
{
	const struct object *endpoint = call->object;
	const bool receives = op_infos[call->op].traits & OP_RECV;
	struct peer_chunk *chunk;
	struct peers *peers;
	uint64_t peer;

	peers = peers_of(endpoint);
	if (!peers || (call->hot.post_flags & FI_MULTICAST))
		return NULL;
	peer = plain_address(peers, call->hot.peer);
	/* A receive's source is often unused, and then it may be any number. */
	if (!peers->is_connected &&
	    (peer == FI_ADDR_UNSPEC || (receives && !endpoint->directs_receives)))
		return NULL;
	chunk = peer_map_chunk(&peers->map, peer);
	/* Until a connection is made, which a receive does not wait for, it has no peer. */
	if (likely(chunk) || (receives && peers->is_connected))
		return chunk;
	return meet(peers, peer, (uint32_t)endpoint->channel->index);
}

/* Returns the fi_addr_t of the last. */
static fi_addr_t note_addresses(struct object *av, const void *cursor, size_t count,
				const fi_addr_t *fi_addrs, bool is_resolved)
{
	LOCKED();
	struct peer_map *map = &av->peers->map;
	fi_addr_t fi_addr = FI_ADDR_NOTAVAIL;
	struct address_text spelled;

	for (size_t i = 0; i < count; i++) {
		fi_addr = fi_addrs ? fi_addrs[i] : peer_map_next_index(map);
		cursor = cursor ? address_next(format_of(av), cursor, &spelled) : NULL;
		if (fi_addr != FI_ADDR_NOTAVAIL)
			peer_map_insert(map, fi_addr & av->peers->mask,
					cursor ? spelled.text : NULL, is_resolved);
	}
	return fi_addr;
}

/* A rule with address= cannot wait for the first post: a message may come under a spin lock. */
static void resolve(struct peers *peers, fi_addr_t fi_addr)
{
	if (fi_addr == FI_ADDR_NOTAVAIL)
		return;
	const struct address_text spelled = look_up(peers, fi_addr & peers->mask);
	LOCKED();

	if (*spelled.text)
		peer_map_insert(&peers->map, fi_addr & peers->mask, spelled.text, false);
}

/*
 * Notes what an insertion of @count @addresses has done, and returns its @result. With no
 * addresses, the provider has made them. With no @fi_addrs, they have the lowest free indexes.
 */
static int64_t note_insertion(int64_t result, struct object *object, const void *addresses,
			      size_t count, const fi_addr_t *fi_addrs)
{
	KEEP_ERRNO();
	const void *cursor = addresses;

	if (object->peers->is_asynchronous ||
	    (!fi_addrs && ((size_t)result != count || object->peers->has_removed)))
		RELAXED_STORE(&object->peers->is_guessed, true);
	if (object->peers->is_asynchronous && !result)
		fi_addrs = NULL;
	else if (result <= 0 || (object->peers->is_shared && !fi_addrs))
		return result;
	else if (!fi_addrs && (size_t)result < count) { /* nothing says which of them failed */
		count = (size_t)result;
		cursor = NULL;
	}
	if (addresses || !peer_map_judge) {
		note_addresses(object, cursor, count, fi_addrs, !addresses);
		return result;
	}
	for (size_t i = 0; i < count; i++)
		resolve(object->peers,
			note_addresses(object, NULL, 1, fi_addrs ? fi_addrs + i : NULL, true));
	return result;
}

int64_t peers_insert(struct call *call)
{
	const struct av_insert_arguments *insert = &call->arguments->av_insert;

	return note_insertion(call_provider(call), call->object, insert->addr, insert->count,
			      insert->fi_addr);
}

int64_t peers_insertsvc(struct call *call)
{
	return note_insertion(call_provider(call), call->object, NULL, 1,
			      call->arguments->av_insertsvc.fi_addr);
}

int64_t peers_insertsym(struct call *call)
{
	const struct av_insertsym_arguments *insert = &call->arguments->av_insertsym;

	return note_insertion(call_provider(call), call->object, NULL,
			      insert->nodecnt * insert->svccnt, insert->fi_addr);
}

int64_t peers_remove(struct call *call)
{
	const struct av_remove_arguments *remove = &call->arguments->av_remove;
	const int64_t result = call_provider(call);
	struct peers *peers = call->object->peers;
	LOCKED();

	peers->has_removed = true;
	for (size_t i = 0; !result && i < remove->count; i++)
		peer_map_remove(&peers->map, remove->fi_addr[i] & peers->mask);
	return result;
}

int64_t peers_getname(struct call *call)
{
	const struct cm_getname_arguments *name = &call->arguments->cm_getname;
	struct address_format *format = format_of(call->object);
	const int64_t result = call_provider(call);

	if (result || !name->addr)
		return result;
	RELAXED_STORE(&format->length, *name->addrlen);
	note_name(call->object, name->addr,
		  address_name_length(format, name->addr, *name->addrlen));
	return result;
}

int64_t peers_setname(struct call *call)
{
	const struct cm_setname_arguments *name = &call->arguments->cm_setname;
	const int64_t result = call_provider(call);

	if (!result && address_is_complete(format_of(call->object), name->addr, name->addrlen))
		note_name(call->object, name->addr, name->addrlen);
	return result;
}
