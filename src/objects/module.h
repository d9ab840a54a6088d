/* Which loaded object an address belongs to. It takes the loader's lock: hold none of lfi's. */
#ifndef LFI_OBJECTS_MODULE_H
#define LFI_OBJECTS_MODULE_H

#include <stdbool.h>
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
};

struct module module_at(const void *address);

#endif
