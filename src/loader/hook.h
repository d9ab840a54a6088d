/* What liblfi-fi.so calls in liblfi.so. It is no part of the API. */
#ifndef LFI_LOADER_HOOK_H
#define LFI_LOADER_HOOK_H

#include <rdma/fabric.h>

/* @layer is the name of the one provider that has just opened @fabric. */
void lfi_hook_fabric(struct fid_fabric *fabric, const char *layer);

#endif
