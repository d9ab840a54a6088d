/* One thread's timeline, whose size stays the same however long it runs. */
#ifndef LFI_ACTIONS_PROFILE_TIMELINE_H
#define LFI_ACTIONS_PROFILE_TIMELINE_H

#include "base/clock.h"
#include "results/layout_profile.h"

#define TIMELINE_LEAST_NS NS_PER_MS

/* The bucket of the time @ns. It lasts until *@end_ns, or the next call here. */
struct timeline_bucket *timeline_at(struct thread_chunk *thread, uint64_t ns, uint64_t *end_ns);

/* The thread has waited for the @ns before @end_ns. */
void timeline_add_waiting(struct thread_chunk *thread, uint64_t ns, uint64_t end_ns);

#endif
