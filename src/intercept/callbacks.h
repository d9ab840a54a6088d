/* Connects src/objects/ to the shims, and to all that keeps state for an object. */
#ifndef LFI_INTERCEPT_CALLBACKS_H
#define LFI_INTERCEPT_CALLBACKS_H

void callbacks_install(void);

#endif
