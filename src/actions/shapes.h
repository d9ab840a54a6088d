/* Says in the result file what the numbers of ops mean, for records and pending operations. */
#ifndef LFI_ACTIONS_SHAPES_H
#define LFI_ACTIONS_SHAPES_H

/* It does nothing if this file has them already. The caller holds LOCK_RESULTS. */
void shapes_publish(void);

#endif
