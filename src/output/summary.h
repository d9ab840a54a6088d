/* The table that a process prints about itself at exit. */
#ifndef LFI_OUTPUT_SUMMARY_H
#define LFI_OUTPUT_SUMMARY_H

/* The text report of one result file, to free(); NULL if it cannot be read or memory ran out. */
char *summary_of_file(const char *path);

#endif
