/*
 * Notes which libfabric the process calls, and its FI_* variables. These functions take the
 * loader's lock, so hold none of lfi's. They keep errno.
 */
#ifndef LFI_INTERCEPT_LIBRARY_H
#define LFI_INTERCEPT_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

/*
 * False, and nothing is done, in a process without a result file. @function is libfabric's or a
 * provider's, and
 * @flags, of enum library_flag, are added to those noted before.
 */
bool library_note(const void *function, uint32_t flags);

/* N, where @getinfo is fi_getinfo@FABRIC_1.N; 0 if that cannot be told. */
uint32_t library_abi_of(const void *getinfo);

#endif
