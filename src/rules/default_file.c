#include "rules/default_file.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/macros.h"
#include "base/text.h"
#include "build_config.h"

#define PREFIX_LENGTH (sizeof(LFI_PREFIX) - 1)

static const char *chosen = LFI_DEFAULT_CONFIG;
static char moved[PATH_MAX];

const char *default_file(void)
{
	return ACQUIRE(&chosen);
}

/* Fills `moved`, if @self is in a folder that ends as @folder does. */
static bool derive_from(const char *self, const char *folder)
{
	const char *ending = folder + PREFIX_LENGTH, *slash = strrchr(self, '/');
	const size_t length = strlen(ending);
	struct text path = TEXT_IN(moved);

	if (self[0] != '/' || (size_t)(slash - self) < length ||
	    memcmp(slash - length, ending, length) != 0)
		return false;
	text_add_bytes(&path, self, (size_t)(slash - self) - length);
	text_add(&path, &LFI_DEFAULT_CONFIG[PREFIX_LENGTH]);
	text_string(&path);
	return path.length < path.capacity;
}

static bool has_moved(const char *self, const char *folder)
{
	char real[PATH_MAX];

	/* Every process of a host may come here, so links are resolved only if it is needed. */
	if (derive_from(self, folder)) {
		if (!strcmp(moved, LFI_DEFAULT_CONFIG))
			return false;
		if (!access(moved, F_OK))
			return true;
	}
	/* A folder that only looks like an install keeps the config that it was built for. */
	return realpath(self, real) && derive_from(real, folder) &&
	       (!access(moved, F_OK) || access(LFI_DEFAULT_CONFIG, F_OK));
}

void default_file_follow(const char *self, const char *folder)
{
	static bool asked;
	KEEP_ERRNO();

	/* A set-uid program never follows a move, or a link could choose its rules. */
	if (LFI_IS_MOVABLE && !__atomic_test_and_set(&asked, __ATOMIC_RELAXED) &&
	    !getauxval(AT_SECURE) && has_moved(self, folder))
		RELEASE(&chosen, moved);
}
