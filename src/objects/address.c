#include "objects/address.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "base/random.h"
#include "objects/table.h"

#define LONGEST_ADDRESS 4096
#define SOCKADDR_IB_BYTES 48

/* lnx's address: a head, and for each link a struct lnx_link that is followed by its address. */
#define LNX_MAX_LINKS 16

struct lnx_head {
	char host[64];
	int32_t link_count;
	int32_t padding;
};

struct lnx_link {
	char provider[64];
	size_t length;
};

struct address_format address_format_of(const struct fi_info *info, const char *provider)
{
	const uint32_t format = info ? info->addr_format : FI_FORMAT_UNSPEC;

	if (!strcmp(provider, "lnx"))
		return (struct address_format){ ADDRESS_LNX, 0 };
	if (!strcmp(provider, "shm") || !strcmp(provider, "sm2"))
		return (struct address_format){ ADDRESS_PACKED_STRING, 0 };
	if (format == FI_ADDR_STR)
		return (struct address_format){ ADDRESS_STRING, 0 };
	if (format >= FI_SOCKADDR && format <= FI_SOCKADDR_IB)
		return (struct address_format){ ADDRESS_SOCKET, 0 };
	return (struct address_format){ ADDRESS_OPAQUE, info ? info->src_addrlen : 0 };
}

/* A socket address has padding, and a scope that differs from host to host. */
static bool spell_socket(const void *address, size_t length, struct address_text *out)
{
	union {
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} copy = { .v6 = { 0 } };
	char host[INET6_ADDRSTRLEN];

	if (length < sizeof(copy.v4) || length > sizeof(copy.v6))
		return false;
	memcpy(&copy, address, length);
	if (copy.v4.sin_family == AF_INET)
		return snprintf(out->text, sizeof(out->text), "%s:%u",
				inet_ntop(AF_INET, &copy.v4.sin_addr, host, sizeof(host)),
				ntohs(copy.v4.sin_port));
	if (length == sizeof(copy.v6) && copy.v6.sin6_family == AF_INET6)
		return snprintf(out->text, sizeof(out->text), "[%s]:%u",
				inet_ntop(AF_INET6, &copy.v6.sin6_addr, host, sizeof(host)),
				ntohs(copy.v6.sin6_port));
	return false;
}

/* A program may insert shm's names with or without the scheme in front. */
static bool spell_string(const char *text, size_t size, struct address_text *out)
{
	const size_t length = strnlen(text, size);
	const char *scheme_end = memmem(text, length, "://", 3);
	const size_t start = scheme_end ? (size_t)(scheme_end + 3 - text) : 0;

	for (size_t i = 0; i < size; i++) {
		if (i < length ? text[i] < ' ' || text[i] > '~' : text[i] && !scheme_end)
			return false;
	}
	return length > 3 &&
	       snprintf(out->text, sizeof(out->text), "%.*s", (int)(length - start), text + start);
}

uint64_t address_digest(const void *address, size_t length)
{
	const uint8_t *bytes = address;
	uint64_t digest = length;

	for (size_t i = 0; i < length; i += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, bytes + i, length - i < sizeof(word) ? length - i : sizeof(word));
		digest = random_mix(digest + RANDOM_STEP + word);
	}
	return digest;
}

struct address_text address_spell(const void *address, size_t length)
{
	static const char digits[] = "0123456789abcdef";
	const uint8_t *bytes = address;
	struct address_text out = { "" };

	if (length > ADDRESS_MAX_BYTES) {
		snprintf(out.text, sizeof(out.text), "#%016" PRIx64, address_digest(bytes, length));
	} else if (length && !spell_socket(address, length, &out) &&
		   !spell_string(address, length, &out)) {
		for (size_t i = 0; i < length; i++) {
			out.text[2 * i] = digits[bytes[i] >> 4];
			out.text[2 * i + 1] = digits[bytes[i] & 15];
		}
	}
	return out;
}

bool address_is_complete(const struct address_format *format, const void *address, size_t length)
{
	struct sockaddr_in start; /* the port is at the same place in an IPv6 address */

	if (!address || format->kind == ADDRESS_OPAQUE || format->kind == ADDRESS_LNX)
		return false;
	if (format->kind != ADDRESS_SOCKET || length < sizeof(start))
		return length > 0;
	memcpy(&start, address, sizeof(start));
	return start.sin_port != 0;
}

/* The provider has read the first byte, but the length is only lfi's belief. */
static bool can_read(const char *start, size_t length)
{
	const char *last = start + length - 1;

	return length && length <= LONGEST_ADDRESS &&
	       ((uintptr_t)start / SMALLEST_PAGE == (uintptr_t)last / SMALLEST_PAGE ||
		memory_is_readable(last));
}

static size_t socket_length(const void *address)
{
	sa_family_t family;

	memcpy(&family, address, sizeof(family));
	if (family == AF_INET6)
		return sizeof(struct sockaddr_in6);
	return family == AF_IB ? SOCKADDR_IB_BYTES : sizeof(struct sockaddr_in);
}

/* 0 if it is not laid out as expected. */
static size_t lnx_length(const char *address)
{
	struct lnx_head head;
	struct lnx_link link;
	size_t length = sizeof(head);

	if (!can_read(address, length))
		return 0;
	memcpy(&head, address, sizeof(head));
	if (head.link_count < 1 || head.link_count > LNX_MAX_LINKS)
		return 0;
	while (head.link_count--) {
		if (!can_read(address, length + sizeof(link)))
			return 0;
		memcpy(&link, address + length, sizeof(link));
		if (link.length > LONGEST_ADDRESS)
			return 0;
		length += sizeof(link) + link.length;
	}
	return length;
}

/* lnx leaves the size of the program's buffer there. */
size_t address_name_length(const struct address_format *format, const void *name, size_t claimed)
{
	const size_t length = format->kind == ADDRESS_LNX ? lnx_length(name) : 0;

	return length && length < claimed ? length : claimed;
}

static size_t length_at(const struct address_format *format, const char *address)
{
	const size_t own_length = RELAXED_LOAD(&format->length);

	if (format->kind == ADDRESS_STRING || format->kind == ADDRESS_PACKED_STRING)
		return strlen(address) + 1;
	if (format->kind == ADDRESS_LNX)
		return lnx_length(address);
	/* mrail's address is one socket address for each rail, so the process's own goes first. */
	return own_length || format->kind == ADDRESS_OPAQUE ? own_length : socket_length(address);
}

const void *address_next(const struct address_format *format, const void *cursor,
			 struct address_text *out)
{
	const bool is_pointer = format->kind == ADDRESS_STRING;
	const char *address = cursor;
	size_t length;

	if (is_pointer) {
		memcpy(&address, cursor, sizeof(address));
		if (!memory_is_readable(address))
			return NULL;
	}
	length = length_at(format, address);
	if (!can_read(address, length))
		return NULL;
	*out = address_spell(address, length);
	return (const char *)cursor + (is_pointer ? sizeof(address) : length);
}
