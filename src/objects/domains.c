#include "objects/domains.h"

#include <string.h>
#include <sys/param.h>

#include "base/random.h"
#include "objects/peers.h"
#include "results/layout_setup.h"
#include "results/writer.h"
#include "runtime/facts.h"
#include "runtime/lock.h"

/* Digests of what the file holds, so that opening the same again and again adds nothing. */
static struct {
	uint32_t generation;
	uint32_t count;
	bool said_full;
	struct noted_domain {
		uint64_t digest;
		uint64_t addresses[MAX_DOMAIN_ADDRESSES]; /* 0 for a free place */
	} domains[MAX_DOMAINS];
} noted;

static uint64_t digest_of(const char *string)
{
	return address_digest(string, strlen(string)) | 1;
}

/* Returns what object.domain_number holds. */
static uint32_t note_domain(const char *provider, const struct fi_info *info)
{
	const struct address_text source =
		address_spell(info->src_addr, info->src_addr ? info->src_addrlen : 0);
	const char *const strings[] = { source.text, provider,
					MEMBER(info->fabric_attr, name) ?: "",
					info_domain(info) ?: "" };
	struct domain_chunk chunk = { .threading = MEMBER(info->domain_attr, threading),
				      .mode = info->mode,
				      .mr_mode = (uint32_t)MEMBER(info->domain_attr, mr_mode) };
	uint64_t digest = address_digest(&chunk, sizeof(chunk));

	if (noted.generation != this_process.generation) {
		memset(&noted, 0, sizeof(noted));
		noted.generation = this_process.generation;
	}
	for (size_t i = 1; i < ARRAY_SIZE(strings); i++)
		digest = random_mix(digest + digest_of(strings[i]));
	for (; chunk.index < noted.count; chunk.index++)
		if (noted.domains[chunk.index].digest == digest)
			return chunk.index + 1;
	if (noted.count == MAX_DOMAINS) {
		if (!noted.said_full)
			writer_warn(
				"it opened more than %d different domains; the rest are not listed",
				MAX_DOMAINS);
		noted.said_full = true;
		return 0;
	}
	if (!writer_append_strings(CHUNK_DOMAIN, &chunk, sizeof(chunk), strings,
				   ARRAY_SIZE(strings)))
		return 0;
	noted.domains[noted.count].digest = digest;
	return ++noted.count;
}

static void note_address(const struct object *object, const void *address, size_t length)
{
	KEEP_ERRNO();
	LOCKED();
	const struct address_text spelled = address_spell(address, length);
	const char *const text = spelled.text;
	const uint64_t digest = digest_of(text);
	struct domain_chunk chunk = { .index = 0 };
	uint64_t *known;

	while (!object->domain_number && object->parent)
		object = object->parent;
	/* A domain that came through fork() is in the parent's file. */
	if (!*text || !object->domain_number || object->generation != this_process.generation)
		return;
	chunk.index = object->domain_number - 1;
	known = noted.domains[chunk.index].addresses;
	for (size_t i = 0; i < MAX_DOMAIN_ADDRESSES && known[i] != digest; i++) {
		if (known[i])
			continue;
		known[i] = digest;
		writer_append_strings(CHUNK_DOMAIN, &chunk, sizeof(chunk), &text, 1);
		return;
	}
}

void domains_open(struct object *object, const struct adoption *adoption)
{
	const struct fi_info *info = adoption->info;
	struct address_format format;

	if (!info || object->channel->index < 0)
		return;
	if (object->kind == KIND_DOMAIN || object->kind == KIND_PASSIVE)
		object->domain_number = note_domain(object->channel->provider, info);
	/* A service on a well-known port never asks for its name. */
	format = address_format_of(info, object->channel->provider);
	if (object->kind != KIND_DOMAIN && format.kind == ADDRESS_SOCKET &&
	    address_is_complete(&format, info->src_addr, info->src_addrlen))
		note_address(object, info->src_addr, info->src_addrlen);
}

void domains_note_fabric(const struct fi_fabric_attr *attr)
{
	KEEP_ERRNO();
	LOCKED();

	note_domain(attr->prov_name,
		    &(struct fi_info){ .fabric_attr = (struct fi_fabric_attr *)attr });
}

int64_t domains_getname(struct call *call)
{
	const struct cm_getname_arguments *name = &call->arguments->cm_getname;
	const struct channel *channel = call->object->channel;
	const struct address_format format = address_format_of(NULL, channel->provider);
	const size_t room = name->addrlen ? *name->addrlen : 0;
	const int64_t result = channel->names_peers ? peers_getname(call) : call_provider(call);

	if (!result && name->addr && room)
		note_address(call->object, name->addr,
			     address_name_length(&format, name->addr, MIN(room, *name->addrlen)));
	return result;
}
