/* The input is a config in YAML. */
#include "config.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	struct config config;

	load_checked_file(&config, "fuzz.yaml", bytes, length);
	config_free(&config);
	return 0;
}
