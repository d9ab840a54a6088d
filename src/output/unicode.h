/* How wide printable text is. */
#ifndef LFI_OUTPUT_UNICODE_H
#define LFI_OUTPUT_UNICODE_H

#include "base/printable.h"

/* How many of the first @length bytes of printable text fit in @columns, and how wide all are. */
size_t printable_fit(const char *string, size_t length, size_t columns);
size_t printable_width(const char *string, size_t length);

#endif
