/* Taking on a fabric, however lfi has learnt of it. */
#ifndef LFI_FABRIC_OPENING_H
#define LFI_FABRIC_OPENING_H

#include "fabric/object.h"

/* From a @function of the provider, and a @caller in the program. Hold none of lfi's locks. */
struct address_range opening_provider_code(const void *function, const void *caller);

void opening_adopt_fabric(struct fid_fabric *fabric, struct provider *provider,
			  struct address_range provider_code);

#endif
