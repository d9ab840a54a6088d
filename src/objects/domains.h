/* Notes in the result file which domains the process opened, and its addresses in each. */
#ifndef LFI_OBJECTS_DOMAINS_H
#define LFI_OBJECTS_DOMAINS_H

#include "objects/object.h"
#include "ops/call.h"

/* Under the objects' lock. A passive endpoint has no domain, but its fi_info names one. */
void domains_open(struct object *object, const struct adoption *adoption);

/* All that lfi learns of a fabric that it leaves untouched. */
void domains_note_fabric(const struct fi_fabric_attr *attr);

/* The handler of fi_getname(). */
int64_t domains_getname(struct call *call);

#endif
