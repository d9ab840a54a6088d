/*
 * A receive may stay posted for hours, so its rules are asked again for each message: one that was
 * disarmed meanwhile lets go of it, one that was armed takes it up, and `per=message` numbers it.
 */
#ifndef LFI_INTERCEPT_ARRIVAL_H
#define LFI_INTERCEPT_ARRIVAL_H

#include "pending/table.h"

/* The pending_judge. */
void arrival_judge(struct pending_op *op, const struct fi_cq_tagged_entry *entry, size_t size,
		   const fi_addr_t *source);

#endif
