#include "loader/got/needs.h"

#include <string.h>

#include "loader/got/scope.h"

/* Those beyond count as no dependency. */
#define MAX_NEEDS 256

/* Breadth first, as the loader searches. */
struct search {
	bool (*visit)(const struct image *image, void *data);
	void *data;
	bool is_over;
	size_t next;
	size_t count;
	const char *names[MAX_NEEDS];
};

static void enqueue(struct search *search, const char *name)
{
	for (size_t i = 0; i < search->count; i++) {
		if (!strcmp(search->names[i], name))
			return;
	}
	if (search->count < MAX_NEEDS)
		search->names[search->count++] = name;
}

static void enter(struct search *search, const struct image *image)
{
	search->is_over = search->visit(image, search->data);
	for (const Elf64_Dyn *entry = image->dynamic; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_NEEDED)
			enqueue(search, image->strings + entry->d_un.d_val);
	}
}

static bool enter_if_next(const struct image *image, void *data)
{
	struct search *search = data;

	if (!image_is_called(image, search->names[search->next]))
		return false;
	enter(search, image);
	return true;
}

static bool each_need(const struct image *root,
		      bool (*visit)(const struct image *image, void *data), void *data)
{
	struct search search = { .visit = visit, .data = data };

	for (enter(&search, root); !search.is_over && search.next < search.count; search.next++)
		scope_each(enter_if_next, &search);
	return search.is_over;
}

struct reference {
	const char *name;
	const char *version;
	void *found;
};

static bool resolve(const struct image *image, void *data)
{
	struct reference *reference = data;

	if (!image_is_lfi(image))
		reference->found = image_find(image, reference->name, reference->version);
	return reference->found != NULL;
}

void *needs_find(const struct image *root, const char *name, const char *version)
{
	struct reference reference = { name, version, NULL };

	each_need(root, resolve, &reference);
	return reference.found;
}

static bool holds(const struct image *image, void *address)
{
	return image_holds(image, *(const void **)address);
}

bool needs_include(const struct image *root, const void *address)
{
	return each_need(root, holds, &address);
}
