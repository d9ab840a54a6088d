#include "output/differences.h"

#include <stdio.h>

#include "base/heap.h"
#include "output/spell.h"
#include "output/text/who.h"
#include "output/variables.h"
#include "results/reader/array.h"

#define DIGITS "0123456789"

/* Of the first three, each implies those after it. */
enum aspect {
	ASPECT_PROVIDER,
	ASPECT_DOMAIN,
	ASPECT_MODES,
	ASPECT_VERSION,
	ASPECT_VARIABLES,
	ASPECT_COUNT
};

static const char aspect_names[ASPECT_COUNT][24] = { "provider", "domain", "threading or modes",
						     "libfabric", "FI_* variables" };

static bool differ_only_in_digits(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, DIGITS);
		b += strspn(b, DIGITS);
		if (*a != *b || !*a)
			return *a == *b;
	}
}

/* Ranks are spread over mlx5_0 and mlx5_1 on purpose, and eth0 may be in another subnet per rack.
 */
static bool domains_agree(enum aspect aspect, const struct process_domain *a,
			  const struct process_domain *b)
{
	if (a->provider != b->provider)
		return false;
	if (!*a->name || !*b->name)
		return true;
	if (aspect == ASPECT_DOMAIN)
		return a->name == b->name ||
		       (a->fabric == b->fabric && differ_only_in_digits(a->name, b->name));
	return aspect == ASPECT_PROVIDER ||
	       (a->threading == b->threading && a->mode == b->mode && a->mr_mode == b->mr_mode);
}

/* A domain of @a that agrees with none of @b. */
static const struct process_domain *odd_domain(enum aspect aspect, const struct process_setup *a,
					       const struct process_setup *b)
{
	for (size_t i = 0; i < a->domain_count; i++) {
		size_t place = 0;

		while (place < b->domain_count &&
		       !domains_agree(aspect, &a->domains[i], &b->domains[place]))
			place++;
		if (place == b->domain_count)
			return &a->domains[i];
	}
	return NULL;
}

/* A rank that has only some of another's domains may not have opened the rest yet. */
static bool differ(enum aspect aspect, const struct process_setup *a, const struct process_setup *b)
{
	if (aspect == ASPECT_VERSION)
		return a->library.version != b->library.version;
	if (aspect == ASPECT_VARIABLES)
		return variable_missing_from(&a->library, &b->library) ||
		       variable_missing_from(&b->library, &a->library);
	return odd_domain(aspect, a, b) && odd_domain(aspect, b, a);
}

/* What @a has, where it differs from @b. */
static struct spelling describe(enum aspect aspect, const struct process_setup *a,
				const struct process_setup *b)
{
	const char *own = variable_missing_from(&b->library, &a->library);
	const char *other = variable_missing_from(&a->library, &b->library);
	const struct process_domain *domain = odd_domain(aspect, a, b);
	struct spelling out = { "" };

	if (aspect == ASPECT_VERSION)
		return spell_number(HINT_VERSION, a->library.version);
	if (aspect == ASPECT_VARIABLES && own)
		snprintf(out.text, sizeof(out.text), "%s", own);
	else if (aspect == ASPECT_VARIABLES && other)
		snprintf(out.text, sizeof(out.text), "no %.*s", (int)strcspn(other, "="), other);
	else if (domain && aspect == ASPECT_PROVIDER)
		snprintf(out.text, sizeof(out.text), "%s", domain->provider);
	else if (domain && aspect == ASPECT_DOMAIN)
		snprintf(out.text, sizeof(out.text), "%s (%s)", domain->name, domain->fabric);
	else if (domain)
		return spell_modes(domain);
	return out;
}

/* Adds the ranks that agree with @model, and what they have in contrast to @other. */
static void add_side(struct text *text, enum aspect aspect, const struct process **ranks,
		     size_t count, const struct process *model, const struct process *other)
{
	const struct process **alike = ranks + count;
	size_t alike_count = 0;

	for (size_t i = 0; i < count; i++)
		if (!differ(aspect, &ranks[i]->setup, &model->setup) &&
		    differ(aspect, &ranks[i]->setup, &other->setup))
			alike[alike_count++] = ranks[i];
	text_add(text, describe(aspect, &model->setup, &other->setup).text);
	text_add(text, " in ");
	text_add_processes(text, alike, alike_count);
}

/* @ranks has room for twice @count. */
static void compare_ranks(struct warnings *warnings, const struct process **ranks, size_t count)
{
	for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
		char buffer[1024];
		struct text sides = TEXT_IN(buffer);
		size_t odd = 1;

		while (odd < count && !differ(aspect, &ranks[0]->setup, &ranks[odd]->setup))
			odd++;
		if (odd == count)
			continue;
		add_side(&sides, aspect, ranks, count, ranks[0], ranks[odd]);
		text_add(&sides, ", but ");
		add_side(&sides, aspect, ranks, count, ranks[odd], ranks[0]);
		warn(warnings, "the ranks differ in their %s: %s", aspect_names[aspect],
		     text_string(&sides));
		if (aspect < ASPECT_MODES)
			aspect = ASPECT_MODES;
	}
}

static bool is_comparable(const struct process *process)
{
	const struct process_setup *setup = &process->setup;

	return process->rank >= 0 && setup->library.path && setup->lineage.job_name &&
	       !(setup->lineage.flags & (LINEAGE_FORKED | LINEAGE_SPAWNED));
}

static int compare_launches(const void *left, const void *right)
{
	const struct process *a = *(const void *const *)left, *b = *(const void *const *)right;
	int order = strcmp(a->setup.lineage.job_name, b->setup.lineage.job_name);

	if (!order && !*a->setup.lineage.job_name)
		order = strcmp(a->program, b->program);
	return order ? order : COMPARE(a->job_size, b->job_size);
}

/* Not every launcher names its jobs. Where a rank repeats, nothing says who belongs with whom. */
void warn_of_differences(struct warnings *warnings, const struct job *job)
{
	const struct process **sorted =
		(const struct process **)heap_allocate(3 * job->process_count + 1, sizeof(void *));
	size_t count = 0;

	warnings->out_of_memory |= !sorted;
	if (!sorted)
		return;
	for (size_t i = 0; i < job->process_count; i++)
		if (is_comparable(&job->processes[i]))
			sorted[count++] = &job->processes[i];
	array_sort((void *)sorted, count, sizeof(void *), compare_launches);
	for (size_t next = 0; next < count;) {
		const struct process **launch = sorted + count;
		bool repeats = false;
		size_t size = 0;

		do {
			repeats |= size && launch[size - 1]->rank == sorted[next]->rank;
			launch[size++] = sorted[next++];
		} while (next < count && !compare_launches(launch, sorted + next));
		if (!repeats)
			compare_ranks(warnings, launch, size);
	}
	heap_free((void *)sorted);
}
