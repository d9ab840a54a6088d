/* Taking on the objects that the program opens. */
#ifndef LFI_INTERCEPT_OPENING_H
#define LFI_INTERCEPT_OPENING_H

#include "intercept/handler.h"
#include "intercept/plans.h"

extern const struct handler opening_handlers[];

/* Starts to track @fid. NULL if no rule or consumer needs that, or memory ran out. */
struct object *opening_adopt(void *fid, struct adoption adoption);

/* Where the code of the provider that has @function lies, unless the program's @caller lies there
 * too. Hold none of lfi's locks. */
struct address_range opening_provider_code(const void *function, const void *caller);

void opening_adopt_fabric(struct fid_fabric *fabric, struct provider *provider,
			  struct address_range provider_code);

#endif
