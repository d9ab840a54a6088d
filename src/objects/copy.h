/* A copy of what a transmit sends, registered where the provider demands it. */
#ifndef LFI_OBJECTS_COPY_H
#define LFI_OBJECTS_COPY_H

#include "objects/object.h"
#include "ops/post.h"
#include "results/layout.h"

struct copy {
	uint8_t *bytes; /* the main part, and then what is compared */
	size_t size;
	struct fid_mr *region;
};

/* Through the kernel. False for a device's memory, and for what is not mapped. */
bool copy_read_safely(void *to, struct post_segment from);

/* Makes @post send the copy. If it cannot, it says why in *@miss and leaves the post alone. */
bool copy_make(struct copy *copy, struct post *post, const struct object *endpoint,
	       enum miss *miss);

/* These may call the provider. */
/* For a copy that @endpoint may use until it is closed, which a region that is bound to it forbids.
 */
void copy_before_close(struct copy *copy, const struct object *endpoint);
void copy_free(struct copy *copy);

#endif
