/* Redirects mmap() and its kin. Hold none of lfi's locks. Both return 0 or a negative errno value.
 */
#ifndef LFI_LOADER_MAPPING_H
#define LFI_LOADER_MAPPING_H

/* Only the functions that a rule or a consumer asks for. */
int mapping_start(void);
int mapping_stop(void);

#endif
