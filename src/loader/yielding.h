/* Redirects sched_yield(), for `profile`. Hold none of lfi's locks. As got_start() and got_stop().
 */
#ifndef LFI_LOADER_YIELDING_H
#define LFI_LOADER_YIELDING_H

/* Only if a rule needs it. */
int yielding_start(void);
int yielding_stop(void);

#endif
