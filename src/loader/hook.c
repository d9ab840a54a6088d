#include "loader/hook.h"

#include "intercept/hooked.h"
#include "intercept/process.h"
#include "loader/attach.h"

__attribute__((visibility("default"))) void lfi_hook_fabric(struct fid_fabric *fabric,
							    const char *layer)
{
	KEEP_ERRNO();

	process_init();
	if (!attach_for_hook())
		return;
	process_meets_libfabric();
	if (process_is_active())
		hooked_offer(fabric, layer);
}
