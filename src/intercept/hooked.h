/* Fabrics that libfabric shows to lfi as to a hook provider, once they are open. */
#ifndef LFI_INTERCEPT_HOOKED_H
#define LFI_INTERCEPT_HOOKED_H

#include <rdma/fabric.h>

/* To be called for each layer of a provider, from the innermost out. */
void hooked_offer(struct fid_fabric *fabric, const char *layer);

#endif
