/* Finds the libfabric function that a caller would have reached without lfi. */
#ifndef LFI_LOADER_REAL_H
#define LFI_LOADER_REAL_H

/* NULL, after a complaint, if there is none. Nothing is cached: libfabric may be unloaded. */
void *real_find(const char *name, const char *version, const void *caller);

#endif
