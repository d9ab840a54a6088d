#include "output/variables.h"

#include "base/value.h"

/* @parts is a list of words. The name is searched with its '=', so that a part can end it. */
static bool name_holds_any(const char *variable, const char *parts)
{
	const size_t length = strcspn(variable, "=") + 1;

	for (struct span rest = span_of(parts); rest.start;) {
		const struct span part = span_split(&rest, " ");

		if (memmem(variable, length, part.start, part.length))
			return true;
	}
	return false;
}

bool variable_is_filter(const char *variable)
{
	return name_holds_any(
		variable, "FI_PROVIDER= FI_PROVIDER_PATH= FI_ADDR_FORMAT= _IFACE= _DEVICE_NAME=");
}

/* What the choice of a device leads to is compared instead: the domains. */
static bool differs_by_nature(const char *variable)
{
	return name_holds_any(variable, "_UUID _JOB _RANK _PORT _VNI _HWCOLL_ _AFFINITY _IFACE= "
					"_DEVICE_NAME= _HFI_SELECT= _LOG_LOCATION=");
}

const char *variable_missing_from(const struct process_library *b, const struct process_library *a)
{
	for (size_t i = 0; i < a->variable_count; i++) {
		size_t place = 0;

		while (place < b->variable_count && b->variables[place] != a->variables[i])
			place++;
		if (place == b->variable_count && !differs_by_nature(a->variables[i]))
			return a->variables[i];
	}
	return NULL;
}
