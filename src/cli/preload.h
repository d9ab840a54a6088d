/* Finds liblfi.so and words LD_PRELOAD. */
#ifndef LFI_CLI_PRELOAD_H
#define LFI_CLI_PRELOAD_H

#include <limits.h>
#include <stdbool.h>

/* Both return false, after saying why, on failure. @name is relative to liblfi.so's folder. */
bool preload_find(const char *name, char library[PATH_MAX]);
/* Replaces a path that LD_PRELOAD cannot hold by that of a link. */
bool preload_make_listable(char library[PATH_MAX]);

/* The present LD_PRELOAD with the library added, to free(). NULL, after saying why, on failure. */
char *preload_value(void);

#endif
