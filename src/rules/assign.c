#include "rules/assign.h"

#include <inttypes.h>

bool may_assign(struct load *load, const char *name, struct span value, uint32_t earlier_line)
{
	if (earlier_line) {
		load_error(load, "'%s' is given twice", name);
		if (earlier_line == load->line)
			load_hint(load, "keep one of the two");
		else
			load_hint(load, "the first is on line %" PRIu32, earlier_line);
	} else if (!span_trim(value).length) {
		load_error(load, "'%s' has an empty value", name);
		load_hint(load, "give it a value, or leave it out");
	} else if (value.length > CONFIG_MAX_LINE) {
		load_error(load, "the value of '%s' is longer than the limit of %d bytes", name,
			   CONFIG_MAX_LINE);
	} else if (span_has_any(value, "\n")) {
		load_error(load, "the value of '%s' has a line break in it", name);
		load_hint(load, "write it on one line");
	} else {
		return true;
	}
	return false;
}

void report_bad_value(struct load *load, const char *name, struct span value, const char *problem,
		      const char *help)
{
	if (!problem)
		return;
	load_error(load, "bad %s " QUOTED ": %s", name, SHOW(value), problem);
	load_hint(load, "%s", help);
}

const char *check_path(struct span path)
{
	if (path.start[0] == '~' || path.start[0] == '$')
		return "lfi expands neither ~ nor variables";
	return NULL;
}
