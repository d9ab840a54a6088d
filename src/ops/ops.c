#include "ops/ops.h"

const char *family_name(enum family family)
{
	static const char names[FAMILY_COUNT][12] = {
		"msg", "tagged", "rma", "atomic", "collective", "cq",  "cntr",
		"eq",  "mr",	 "av",	"cm",	  "setup",	"mem",
	};

	return names[family];
}

const char *endpoint_type_name(enum endpoint_type type)
{
	static const char names[ENDPOINT_TYPE_COUNT][8] = { "", "msg", "dgram", "rdm" };

	return names[type];
}
