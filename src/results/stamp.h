/* Takes the stamp of a file. */
#ifndef LFI_RESULTS_STAMP_H
#define LFI_RESULTS_STAMP_H

#include <stdbool.h>
#include <sys/stat.h>

#include "results/layout_setup.h"

/* False, with errno set, if there is no such file. */
static inline bool stamp_take(const char *path, struct file_stamp *stamp)
{
	struct stat file;

	if (stat(path, &file))
		return false;
	*stamp = (struct file_stamp){ file.st_ino, (uint64_t)file.st_size, (uint64_t)file.st_mtime,
				      file.st_uid };
	return true;
}

#endif
