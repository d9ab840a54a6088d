#include "output/prometheus/series.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "output/escape.h"

struct label_set {
	char *text;
	char *repeated; /* the latest spelling with `repeat` */
	size_t uses;
};

static int compare_sets(const void *a, const void *b)
{
	return strcmp(((const struct label_set *)a)->text, ((const struct label_set *)b)->text);
}

static void free_set(void *pointer)
{
	struct label_set *set = pointer;

	free(set->text);
	free(set->repeated);
	free(set);
}

void family_start(struct exposition *out, const char *name, const char *type, const char *help)
{
	out->family = name;
	fprintf(out->stream, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void series_forget(struct exposition *out)
{
	tdestroy(out->seen, free_set);
	out->seen = NULL;
	out->labels = NULL;
}

static void write_label(FILE *stream, const char *name, const char *value)
{
	if (!value || !*value)
		return;
	fprintf(stream, ",%s=\"", name);
	write_escaped(stream, value, (struct quoting){ .quote = "\\\"", .backslash = "\\\\" });
	fputc('"', stream);
}

static char *spell_labels(const struct process *process, const char *const *pairs)
{
	char *text = NULL;
	size_t length = 0;
	FILE *stream = open_memstream(&text, &length);

	if (!stream)
		return NULL;
	fprintf(stream, "pid=\"%" PRId32 "\"", process->pid);
	write_label(stream, "host", process->host);
	write_label(stream, "program", process->program);
	if (process->rank >= 0)
		fprintf(stream, ",rank=\"%" PRId32 "\"", process->rank);
	for (; *pairs; pairs += 2)
		write_label(stream, pairs[0], pairs[1]);
	if (fclose(stream) == 0)
		return text;
	free(text);
	return NULL;
}

/* A pid is used again, and two rules may share a name, but a scrape must not repeat a series. */
static const char *make_distinct(struct exposition *out, struct label_set *fresh)
{
	struct label_set **found = (struct label_set **)tsearch(fresh, &out->seen, compare_sets);
	struct label_set *set = found ? *found : NULL;

	if (set == fresh)
		return set->text;
	free_set(fresh);
	if (!set)
		return NULL;
	free(set->repeated);
	if (asprintf(&set->repeated, "%s,repeat=\"%zu\"", set->text, ++set->uses) < 0)
		set->repeated = NULL;
	return set->repeated;
}

void series_start(struct exposition *out, const struct process *process, const char *const *pairs)
{
	struct label_set *fresh = calloc(1, sizeof(*fresh));

	out->labels = NULL;
	if (fresh)
		fresh->text = spell_labels(process, pairs);
	if (fresh && fresh->text)
		out->labels = make_distinct(out, fresh);
	else
		free(fresh);
	out->out_of_memory |= !out->labels;
}

void series_sample(struct exposition *out, const char *suffix, const char *bound, const char *value)
{
	if (!out->labels)
		return;
	fprintf(out->stream, "%s%s{%s", out->family, suffix, out->labels);
	write_label(out->stream, "le", bound);
	fprintf(out->stream, "} %s\n", value);
}
