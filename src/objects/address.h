/* Reads a provider's addresses, and spells them so that two processes spell the same one alike. */
#ifndef LFI_OBJECTS_ADDRESS_H
#define LFI_OBJECTS_ADDRESS_H

#include <rdma/fabric.h>
#include <stdbool.h>

/* A longer address is spelled as a digest. */
#define ADDRESS_MAX_BYTES 256

struct address_text {
	char text[2 * ADDRESS_MAX_BYTES + 1];
};

/* fi_av_insert() and fi_connect() take no length, so lfi must know how addresses are laid out. */
struct address_format {
	enum {
		ADDRESS_OPAQUE,
		ADDRESS_SOCKET,
		ADDRESS_STRING,	       /* an array of them holds pointers, as the manual says */
		ADDRESS_PACKED_STRING, /* shm and sm2 take the strings one after another */
		ADDRESS_LNX,	       /* a list of the linked providers' addresses */
	} kind;
	size_t length; /* of this process's own names; 0 while it is not known */
};

struct address_format address_format_of(const struct fi_info *info, const char *provider);

uint64_t address_digest(const void *address, size_t length);

/* As struct name_chunk describes. */
struct address_text address_spell(const void *address, size_t length);

/* The length of a name for which fi_getname() has left @claimed in *addrlen. */
size_t address_name_length(const struct address_format *format, const void *name, size_t claimed);

/* Whether others can reach an endpoint at this source address: it is more than an interface. */
bool address_is_complete(const struct address_format *format, const void *address, size_t length);

/* Spells the address at @cursor in an array, and returns the next. NULL if it cannot be read. */
const void *address_next(const struct address_format *format, const void *cursor,
			 struct address_text *out);

#endif
