#include "cli/symbols/symbols.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "cli/symbols/callee.h"
#include "cli/symbols/debug_info.h"
#include "cli/symbols/elf_file.h"
#include "cli/symbols/names.h"
#include "results/reader/array.h"

struct known_address {
	uint64_t address;
	struct location location;
};

/* What a path held at one time. */
struct version {
	struct version *older; /* its answers may still be in use */
	ino_t inode;
	uint64_t changed_ns;
	struct elf_file file;
	struct debug_info info;
	void *addresses;
};

struct known_path {
	const char *path;
	uint64_t checked_ns;
	struct version *version; /* NULL if there has been no such file */
};

static const struct location unknown, changed = { .has_changed = true };
static void *paths;

static int compare_paths(const void *left, const void *right)
{
	const struct known_path *a = left, *b = right;

	return strcmp(a->path, b->path);
}

static int compare_addresses(const void *left, const void *right)
{
	const struct known_address *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

static struct known_path *find_path(const char *path)
{
	const struct known_path key = { .path = path };
	struct known_path **found = (struct known_path **)tfind(&key, &paths, compare_paths);
	struct known_path *added;

	if (found)
		return *found;
	added = calloc(1, sizeof(*added) + strlen(path) + 1);
	if (!added)
		return NULL;
	added->path = memcpy(added + 1, path, strlen(path) + 1);
	if (tsearch(added, &paths, compare_paths))
		return added;
	free(added);
	return NULL;
}

static void read_if_new(struct known_path *known)
{
	struct version *version = known->version;
	uint64_t changed_ns;
	struct stat file;

	known->checked_ns = clock_wall();
	if (stat(known->path, &file))
		return;
	changed_ns = (uint64_t)file.st_ctim.tv_sec * NS_PER_S + (uint64_t)file.st_ctim.tv_nsec;
	if (version && version->inode == file.st_ino && version->changed_ns == changed_ns)
		return;
	version = calloc(1, sizeof(*version));
	if (!version)
		return;
	version->older = known->version;
	version->inode = file.st_ino;
	version->changed_ns = changed_ns;
	elf_file_read(&version->file, known->path);
	debug_info_index(&version->info, version->file.dwarf);
	known->version = version;
}

static void look_up(const struct version *version, uint64_t address, struct location *location)
{
	const struct owned_range *symbol = ranges_find(&version->file.symbols, address);
	struct source_frame *outermost;

	debug_info_locate(&version->info, address, location);
	if (!symbol)
		return;
	outermost = location->frame_count ? &location->frames[location->frame_count - 1]
					  : ARRAY_APPEND(location->frames, location->frame_count);
	if (outermost && !outermost->function)
		outermost->function = readable_name((const char *)symbol->owner, NULL);
}

static const struct location *find_address(struct version *version, const char *path,
					   uint64_t address)
{
	const struct known_address key = { .address = address };
	struct known_address **found =
		(struct known_address **)tfind(&key, &version->addresses, compare_addresses);
	struct known_address *added;

	if (found)
		return &(*found)->location;
	added = malloc(sizeof(*added));
	if (!added)
		return &unknown;
	*added = key;
	if (!tsearch(added, &version->addresses, compare_addresses)) {
		free(added);
		return &unknown;
	}
	look_up(version, address, &added->location);
	callee_find(&version->file, path, address + 1, &added->location);
	return &added->location;
}

const struct location *symbols_locate(const struct code_address *code)
{
	const struct build_id id = { code->build_id, code->build_id_size };
	struct known_path *known = libdw_load() ? find_path(code->object) : NULL;
	struct version *version;

	if (known && known->checked_ns <= code->ran_ns)
		read_if_new(known);
	version = known ? known->version : NULL;
	if (!version || !version->file.elf)
		return &unknown;
	if (id.size ? !build_ids_are_equal(id, version->file.id)
		    : code->ran_ns && version->changed_ns > code->ran_ns)
		return &changed;
	/* A return address may belong to the next line, or even to the next function. */
	return find_address(version, code->object, code->address - 1);
}
