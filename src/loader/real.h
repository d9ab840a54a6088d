/* Finds the libfabric function that a caller would have reached without lfi. */
#ifndef LFI_LOADER_REAL_H
#define LFI_LOADER_REAL_H

#include <stdbool.h>

/* NULL, after a complaint, if there is none. Nothing is cached: libfabric may be unloaded. */
void *real_find(const char *name, const char *version, const void *caller);

/*
 * What dlsym(), or with a @version dlvsym(), gives @caller for RTLD_DEFAULT or RTLD_NEXT. NULL if
 * the loader had better answer; then *@is_unsure is set if that may take the caller past lfi.
 */
void *real_predict(void *handle, const char *name, const char *version, const void *caller,
		   bool *is_unsure);

/* In lfi's constructor this is false after any dlopen(): RTLD_GLOBAL takes effect later. */
bool real_lfi_is_global(void);

/* Lets objects that are loaded from now on bind to lfi's exports. It cannot be undone. */
bool real_make_lfi_global(void);

#endif
