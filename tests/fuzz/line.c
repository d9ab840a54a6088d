/* The input is the value of LFI_RULES. */
#include "config.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	char *lines = strndup((const char *)bytes, length);
	struct config config;

	REQUIRE(lines);
	load_checked(&config, (struct config_sources){ .lines = lines });
	config_free(&config);
	free(lines);
	return 0;
}
