#include "loader/attach.h"

#include <lfi/lfi.h>
#include <rdma/fi_errno.h>

#include "intercept/process.h"
#include "loader/attach_state.h"
#include "loader/forward.h"
#include "loader/lookup.h"
#include "loader/mapping.h"
#include "loader/real.h"
#include "loader/yielding.h"
#include "results/writer.h"

static struct got_set *const sets[] = { &forward_set, &lookup_set };

/* The FI_ errors that the patcher can give equal their errno values. */
static int switch_sets(int (*change)(struct got_set *set))
{
	int result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		const int error = change(sets[i]);

		if (error)
			result = error;
	}
	return result;
}

int attach_start(void)
{
	KEEP_ERRNO();
	int result;

	process_init();
	if (!process_is_active())
		return 0;
	if (!real_make_lfi_global())
		return -FI_ENOMEM;
	RELAXED_STORE(&attach_state, ATTACH_STARTED);
	result = switch_sets(got_start);
	lookup_complain_of_unsure_slots();
	result = yielding_start() ?: result;
	return mapping_start() ?: result;
}

int attach_stop(void)
{
	int result;

	RELAXED_STORE(&attach_state, ATTACH_STOPPED);
	result = switch_sets(got_stop);
	result = yielding_stop() ?: result;
	return mapping_stop() ?: result;
}

static void complain_of_patching(void)
{
	static bool said;

	complain_once(&said, "calls through dlsym() or from plugins may go unseen: "
			     "not every object could be patched");
}

void attach_or_complain(void)
{
	if (attach_start())
		complain_of_patching();
}

void attach_at_load(void)
{
	KEEP_ERRNO();

	if (!process_is_active() || RELAXED_LOAD(&attach_state) != ATTACH_UNDECIDED)
		return;
	if (!real_lfi_is_global()) {
		RELAXED_STORE(&attach_state, ATTACH_WAITING);
		return;
	}
	got_expect(GOT_GLOBAL_FIRST);
	attach_or_complain();
	got_expect(GOT_ORDER_UNKNOWN);
}

/* libfabric's functions stay as they are, or only their later calls would be counted. */
bool attach_for_hook(void)
{
	if (RELAXED_LOAD(&attach_state) != ATTACH_WAITING || !process_is_active())
		return RELAXED_LOAD(&attach_state) != ATTACH_STOPPED;
	if (!real_make_lfi_global() || mapping_start())
		complain_of_patching();
	return true;
}

__attribute__((visibility("default"))) int lfi_attach(void)
{
	process_init();
	if (!process.config.error_count || process.config.settings.disable)
		return attach_start();
	process_meets_libfabric();
	return -FI_EINVAL;
}

__attribute__((visibility("default"))) int lfi_detach(void)
{
	return attach_stop();
}
