/* The names of libfabric's error numbers. */
#ifndef LFI_BASE_ERRORS_H
#define LFI_BASE_ERRORS_H

#include <stddef.h>

struct error_name {
	int number;    /* positive */
	char name[16]; /* without FI_, as in "EIO" */
};

extern const struct error_name error_names[];
extern const size_t error_name_count;

/* NULL for a number that libfabric does not name. */
const char *error_name(int number);

#endif
