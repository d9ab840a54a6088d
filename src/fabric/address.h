/* Spells a provider's address so that two processes spell the same address alike. */
#ifndef LFI_FABRIC_ADDRESS_H
#define LFI_FABRIC_ADDRESS_H

#include <stddef.h>

#define ADDRESS_MAX_BYTES 256

struct address {
	size_t length;
	_Alignas(8) unsigned char bytes[ADDRESS_MAX_BYTES];
};

struct address_text {
	char text[2 * ADDRESS_MAX_BYTES + 1];
};

/* As struct name_chunk describes. */
struct address_text address_spell(const struct address *address);

#endif
