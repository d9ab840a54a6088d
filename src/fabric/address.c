#include "fabric/address.h"

#include <arpa/inet.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* A socket address has padding, and a scope that differs from host to host. */
static bool spell_socket(const struct address *address, struct address_text *out)
{
	const struct sockaddr_in *v4 = (const void *)address->bytes;
	const struct sockaddr_in6 *v6 = (const void *)address->bytes;
	char host[INET6_ADDRSTRLEN];

	if (address->length >= sizeof(*v4) && v4->sin_family == AF_INET &&
	    address->length <= sizeof(*v6))
		return snprintf(out->text, sizeof(out->text), "%s:%u",
				inet_ntop(AF_INET, &v4->sin_addr, host, sizeof(host)),
				ntohs(v4->sin_port));
	if (address->length == sizeof(*v6) && v6->sin6_family == AF_INET6)
		return snprintf(out->text, sizeof(out->text), "[%s]:%u",
				inet_ntop(AF_INET6, &v6->sin6_addr, host, sizeof(host)),
				ntohs(v6->sin6_port));
	return false;
}

/* shm gives its own name with a scheme in front, and its peers' without. */
static bool spell_string(const struct address *address, struct address_text *out)
{
	const char *text = (const char *)address->bytes;
	const size_t length = strnlen(text, address->length);
	const char *scheme_end = memmem(text, length, "://", 3);
	const size_t start = scheme_end ? (size_t)(scheme_end + 3 - text) : 0;

	for (size_t i = 0; i < address->length; i++) {
		if (i < length ? text[i] < ' ' || text[i] > '~' : text[i] && !scheme_end)
			return false;
	}
	return length > 3 &&
	       snprintf(out->text, sizeof(out->text), "%.*s", (int)(length - start), text + start);
}

struct address_text address_spell(const struct address *address)
{
	struct address_text out = { "" };

	if (address->length > ADDRESS_MAX_BYTES || spell_socket(address, &out) ||
	    spell_string(address, &out))
		return out;
	for (size_t i = 0; i < address->length; i++)
		snprintf(out.text + 2 * i, 3, "%02x", address->bytes[i]);
	return out;
}
