/* For a build without libdw's headers. */
#include "cli/symbols/symbols.h"

const struct location *symbols_locate(const struct code_address *code)
{
	static const struct location unknown;

	(void)code;
	return &unknown;
}
