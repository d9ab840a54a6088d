/* The config that is read when no other is named. It moves with the install. */
#ifndef LFI_RULES_DEFAULT_FILE_H
#define LFI_RULES_DEFAULT_FILE_H

const char *default_file(void);

/*
 * @self is the path of the library or command that calls, and @folder is where it was to be
 * installed. Only the first call has an effect.
 */
void default_file_follow(const char *self, const char *folder);

#endif
