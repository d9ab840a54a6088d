/* The default folder holds a subfolder for each `lfi run`, and a link to the latest one. */
#ifndef LFI_CLI_RUNS_H
#define LFI_CLI_RUNS_H

#include <limits.h>
#include <stdbool.h>

#define RUN_FOLDER_PREFIX "run-"
#define RUN_ID_SIZE 40

/* Unique across hosts, and in order of time. */
void new_run_id(char id[RUN_ID_SIZE]);

/* Makes @folder if need be, and gives its absolute path. These two say why they fail. */
bool prepare_folder(const char *folder, char path[PATH_MAX]);
bool prepare_default_folder(char path[PATH_MAX]);

/* A new one in TMPDIR. This and the next say why they fail too. */
bool prepare_temporary_folder(const char *purpose, char path[PATH_MAX]);
bool make_absolute(const char *path, char absolute[PATH_MAX]);
void remove_files_in(const char *path);

/* Makes @link, or replaces it in one step. Returns 0 or an errno value. */
int replace_link(const char *link, const char *target);

void remember_latest_run(const char *folder);
/* Forgets the latest run if it was in @folder. */
void forget_latest_run(const char *folder);
/* For a command that was given no DIR: the latest run, else the default folder. Says which. */
bool choose_folder(char path[PATH_MAX]);

#endif
