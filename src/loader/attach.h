/* Interception that does not depend on lfi's place in the search order. */
#ifndef LFI_LOADER_ATTACH_H
#define LFI_LOADER_ATTACH_H

#include <stdbool.h>

/*
 * Both return 0 or a negative FI_ error, and may be repeated. Hold none of lfi's locks.
 *
 * attach_start() patches nothing in a process that no rule or consumer applies to.
 */
int attach_start(void);

/* No new fabric is intercepted, even under LD_PRELOAD. Open objects stay as they are. */
int attach_stop(void);

/* attach_start(), for a caller that has nobody to return an error to. */
void attach_or_complain(void);

/* For the constructor: attaches, unless it was dlopen() that loaded lfi. */
void attach_at_load(void);

/* Readies what plugins and the mem family need under FI_HOOK=lfi. False after attach_stop(). */
bool attach_for_hook(void);

#endif
