/* Where a process tells `lfi sweep` that it is making a result file. */
#ifndef LFI_RESULTS_SWEEP_ADDRESS_H
#define LFI_RESULTS_SWEEP_ADDRESS_H

#include <sys/socket.h>
#include <sys/un.h>

#include "base/text.h"

/* An abstract name needs no file, and leads nowhere on another host. */
static inline struct sockaddr_un sweep_address(const char *run_id)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct text name = TEXT_IN(address.sun_path);

	name.length = 1;
	text_add(&name, "lfi-sweep-");
	text_add(&name, run_id);
	return address;
}

#endif
