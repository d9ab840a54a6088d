/* Finds the fewest hints to give up, by calling fi_getinfo() again and again. Only a child may. */
#ifndef LFI_CLI_WHY_SEARCH_H
#define LFI_CLI_WHY_SEARCH_H

#include "output/verdict/no_provider.h"

/* The newest version of each function, which takes the longest structs. */
struct fabric_functions {
	__typeof__(fi_getinfo) *getinfo;
	__typeof__(fi_freeinfo) *freeinfo;
	__typeof__(fi_version) *version;
};

/* @found starts as zeros. */
void search_hints(const struct fabric_functions *fabric, const struct process_refusal *refusal,
		  struct concessions *found);

#endif
