#include "fabric/peers.h"

#include "fabric/managers.h"
#include "fabric/peer_map.h"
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
	uint64_t mask;	      /* the rest of an fi_addr_t picks a context of a scalable endpoint */
	bool is_shared;	      /* a named AV, which other processes fill too */
	bool is_asynchronous; /* FI_EVENT: an insertion returns 0, and no fi_addr_t yet */
	struct peer_map map;
};

static uint32_t map_count, chunk_count;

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
	const struct name_chunk fixed = { .channel = (uint32_t)endpoint->channel->index };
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
					 .is_shared = MEMBER(attr, name),
					 .is_asynchronous = (MEMBER(attr, flags) & AV_EVENT_FLAG) &&
							    attr->type != AV_MAP_TYPE };
}

void peers_open(struct object *object, const struct adoption *adoption)
{
	const struct provider *provider = object->channel->provider;
	const struct fi_info *info = adoption->info;

	object->directs_receives = info ? info->caps & FI_DIRECTED_RECV
					: object->parent && object->parent->directs_receives;
	if (!provider->names_peers || adoption->is_alias)
		return;
	object->address_format = address_format_of(info, provider->name);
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
	if (bound->kind == KIND_AV && !object->peers && !is_connected(object))
		object->peers = bound->peers;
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

uint32_t peers_map_number(const struct object *endpoint)
{
	const struct peers *peers = peers_of(endpoint);

	return peers ? peers->number : 0;
}

static uint64_t plain_address(const struct peers *peers, uint64_t peer)
{
	if (!peers || peer == FI_ADDR_UNSPEC)
		return peer;
	return is_connected(peers->owner) ? FI_ADDR_UNSPEC : peer & peers->mask;
}

uint64_t peers_plain_address(const struct object *endpoint, uint64_t peer)
{
	return plain_address(peers_of(endpoint), peer);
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
	if (endpoint->channel->provider->counts_by_peer)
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

	if (peer && !peer->chunk)
		RELEASE(&peer->chunk, append(CHUNK_PEER, fixed, sizeof(*fixed),
					     peer->address ? peer->address : fallback));
	return peer ? peer->chunk : NULL;
}

static __attribute__((noinline)) struct peer_chunk *meet(struct peers *peers, uint64_t fi_addr,
							 uint32_t channel)
{
	KEEP_ERRNO();
	const struct peer_chunk fixed = { .peer_map = peers->number,
					  .channel = channel,
					  .peer = fi_addr };

	if (peers->owner->channel->provider->counts_by_peer && is_resolved(peers, fi_addr))
		return add_chunk(peers, &fixed, look_up(peers, fi_addr).text);
	return add_chunk(peers, &fixed, "");
}

void peers_note_post(const struct object *endpoint, const struct call *call)
{
	struct peers *peers = peers_of(endpoint);
	const uint64_t peer = plain_address(peers, call_field(call, FIELD_peer));
	const bool receives = op_infos[call->op].traits & OP_RECV;
	struct peer_chunk *chunk;

	/* A receive's source is often unused, and then it may be any number. */
	if (!peers || (call_field(call, FIELD_post_flags) & FI_MULTICAST) ||
	    (!is_connected(peers->owner) &&
	     (peer == FI_ADDR_UNSPEC || (receives && !endpoint->directs_receives))))
		return;
	chunk = peer_map_chunk(&peers->map, peer);
	/* Until a connection is made, which a receive does not wait for, it has no peer. */
	if (unlikely(!chunk) && !(receives && is_connected(peers->owner)))
		chunk = meet(peers, peer, call->channel);
	if (chunk && !receives && (call->observations & OBSERVE_PEER)) {
		RELAXED_ADD(&chunk->calls, 1);
		RELAXED_ADD(&chunk->bytes, call_field(call, FIELD_bytes));
	}
}

/*
 * Notes what an insertion of @count @addresses has done, and returns its @result. With no
 * addresses, the provider has made them. With no @fi_addrs, they have the lowest free indexes.
 */
static int note_insertion(int result, struct fid_av *av, const void *addresses, size_t count,
			  const fi_addr_t *fi_addrs)
{
	KEEP_ERRNO();
	LOCKED();
	struct object *object = object_of(av);
	struct peer_map *map = &object->peers->map;
	const void *cursor = addresses;
	struct address_text spelled;

	if (object->peers->is_asynchronous && !result)
		fi_addrs = NULL;
	else if (result <= 0 || (object->peers->is_shared && !fi_addrs))
		return result;
	else if (!fi_addrs && (size_t)result < count) { /* nothing says which of them failed */
		count = (size_t)result;
		cursor = NULL;
	}
	for (size_t i = 0; i < count; i++) {
		const fi_addr_t fi_addr = fi_addrs ? fi_addrs[i] : peer_map_next_index(map);

		cursor = cursor ? address_next(format_of(object), cursor, &spelled) : NULL;
		if (fi_addr != FI_ADDR_NOTAVAIL)
			peer_map_insert(map, fi_addr & object->peers->mask,
					cursor ? spelled.text : NULL, !addresses);
	}
	return result;
}

static int manage_insert(struct fid_av *av, const void *addresses, size_t count,
			 fi_addr_t *fi_addrs, uint64_t flags, void *context)
{
	return note_insertion(REAL(av_insert, av)(av, addresses, count, fi_addrs, flags, context),
			      av, addresses, count, fi_addrs);
}

static int manage_insertsvc(struct fid_av *av, const char *node, const char *service,
			    fi_addr_t *fi_addr, uint64_t flags, void *context)
{
	return note_insertion(REAL(av_insertsvc, av)(av, node, service, fi_addr, flags, context),
			      av, NULL, 1, fi_addr);
}

static int manage_insertsym(struct fid_av *av, const char *node, size_t nodes, const char *service,
			    size_t services, fi_addr_t *fi_addrs, uint64_t flags, void *context)
{
	return note_insertion(REAL(av_insertsym, av)(av, node, nodes, service, services, fi_addrs,
						     flags, context),
			      av, NULL, nodes * services, fi_addrs);
}

static int manage_remove(struct fid_av *av, fi_addr_t *fi_addrs, size_t count, uint64_t flags)
{
	const int result = REAL(av_remove, av)(av, fi_addrs, count, flags);
	struct peers *peers = object_of(av)->peers;
	LOCKED();

	for (size_t i = 0; !result && i < count; i++)
		peer_map_remove(&peers->map, fi_addrs[i] & peers->mask);
	return result;
}

static int manage_getname(struct fid *fid, void *address, size_t *length)
{
	const int result = REAL(cm_getname, fid)(fid, address, length);
	struct object *endpoint = object_of(fid);

	if (result || !address)
		return result;
	RELAXED_STORE(&format_of(endpoint)->length, *length);
	note_name(endpoint, address, address_name_length(format_of(endpoint), address, *length));
	return result;
}

static int manage_setname(struct fid *fid, void *address, size_t length)
{
	const int result = REAL(cm_setname, fid)(fid, address, length);

	if (!result && address_is_complete(format_of(object_of(fid)), address, length))
		note_name(object_of(fid), address, length);
	return result;
}

static bool has_peers(const struct object *av, enum op op)
{
	(void)op;
	return av->peers;
}

static bool is_named_in_file(const struct object *endpoint, enum op op)
{
	(void)op;
	return endpoint->channel->provider->names_peers;
}

const struct manager peer_managers[OP_COUNT] = {
	MANAGER(av_insert, manage_insert, .is_needed = has_peers),
	MANAGER(av_insertsvc, manage_insertsvc, .is_needed = has_peers),
	MANAGER(av_insertsym, manage_insertsym, .is_needed = has_peers),
	MANAGER(av_remove, manage_remove, .is_needed = has_peers),
	MANAGER(cm_getname, manage_getname, .is_needed = is_named_in_file),
	MANAGER(cm_setname, manage_setname, .is_needed = is_named_in_file),
};
