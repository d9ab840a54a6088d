#include "intercept/consumers.h"
#include "intercept/process.h"
#include "loader/attach.h"

__attribute__((visibility("default"))) int lfi_register_sized(const struct lfi_hooks *hooks,
							      size_t size)
{
	KEEP_ERRNO();
	int result;

	process_init();
	result = consumer_add(hooks, size);
	if (result)
		return result;
	process_welcome_consumer();
	attach_or_complain();
	return 0;
}
