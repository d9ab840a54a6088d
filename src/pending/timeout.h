/* libfabric's timeouts, which are in milliseconds and negative for none, across several waits. */
#ifndef LFI_PENDING_TIMEOUT_H
#define LFI_PENDING_TIMEOUT_H

#include <limits.h>

#include "base/clock.h"

/* The longest sleep of a thread that lfi has no way to wake. */
#define UNWAKEABLE_WAIT_MS 1
/*
 * That of any other, once lfi may have to wake it. libfabric's CQs lose a signal that comes between
 * their last look at it and their sleep.
 */
#define LOST_SIGNAL_WAIT_MS 1000

static inline uint64_t timeout_deadline(int timeout)
{
	return timeout < 0 ? UINT64_MAX : clock_monotonic() + (uint64_t)timeout * NS_PER_MS;
}

/* Rounded up, so that a wait never ends early. */
static inline int timeout_left(uint64_t deadline_ns, uint64_t now)
{
	if (deadline_ns == UINT64_MAX)
		return -1;
	return now < deadline_ns ? (int)((deadline_ns - now + NS_PER_MS - 1) / NS_PER_MS) : 0;
}

#endif
