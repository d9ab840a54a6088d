/* The folder that result files go to. */
#ifndef LFI_RESULTS_FOLDER_H
#define LFI_RESULTS_FOLDER_H

#include <stddef.h>

/* $TMPDIR/lfi-UID. Returns 0 or ENAMETOOLONG. */
int folder_default(char *path, size_t size);

/*
 * Opens @path, making it and its parents with mode 0700. Refuses a folder that belongs to another
 * user, and a link that another user could have planted. Returns a close-on-exec descriptor, or
 * -1 and the cause in @why.
 */
int folder_open(const char *path, const char **why);

#endif
