/* Which loaded object an address belongs to. It takes the loader's lock: hold none of lfi's. */
#ifndef LFI_OBJECTS_MODULE_H
#define LFI_OBJECTS_MODULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct address_range {
	uintptr_t start;
	uintptr_t size;
};

static inline bool range_holds(const struct address_range *range, const void *address)
{
	return (uintptr_t)address - range->start < range->size;
}

struct module {
	struct address_range range; /* empty if no object holds the address */
	uintptr_t bias;		    /* added to the addresses in its file */
	const char *path;	    /* "" for the program itself */
	bool read_only;		    /* at that address */
	const void *headers;	    /* its program headers */
	size_t header_count;
};

struct module module_at(const void *address);

/* Copies the build id of a module that stays loaded. Returns its size; 0 if it has none that fits.
 */
size_t module_build_id(const struct module *module, uint8_t *id, size_t room);

#endif
