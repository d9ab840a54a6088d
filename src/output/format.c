#include "output/format.h"

const struct report_format report_formats[] = {
	{ "text", report_text }, { "html", report_html }, { "json", report_json },
	{ "yaml", report_yaml }, { "csv", report_csv },	  { "prometheus", report_prometheus },
};

const size_t report_format_count = ARRAY_SIZE(report_formats);
