/* Finds liblfi.so and words LD_PRELOAD. */
#ifndef LFI_CLI_PRELOAD_H
#define LFI_CLI_PRELOAD_H

/* The present LD_PRELOAD with the library added, to free(). NULL, after saying why, on failure. */
char *preload_value(void);

#endif
