/* Whether lfi is attached. attach.c sets it, and the functions that it installs ask. */
#ifndef LFI_LOADER_ATTACH_STATE_H
#define LFI_LOADER_ATTACH_STATE_H

#include <stdbool.h>

#include "base/macros.h"

/* Until it is decided, calls that reach the exports are intercepted: constructors make some. */
enum attach_state {
	ATTACH_UNDECIDED,
	ATTACH_STARTED,
	ATTACH_WAITING, /* dlopen() loaded lfi, and nobody has attached */
	ATTACH_STOPPED
};

extern enum attach_state attach_state;

static inline bool attach_is_stopped(void)
{
	return RELAXED_LOAD(&attach_state) >= ATTACH_WAITING;
}

#endif
