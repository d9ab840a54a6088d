/* Tells the frames of communication libraries from those of their callers. */
#ifndef LFI_RESULTS_READER_LIBRARIES_H
#define LFI_RESULTS_READER_LIBRARIES_H

#include "results/reader/location.h"

#define API_NAME_SIZE 64

enum module_kind {
	MODULE_PROGRAM,
	MODULE_LIBFABRIC,
	MODULE_COMMUNICATION, /* a part of a known communication library */
	MODULE_OTHER,
};

enum module_kind module_kind_of(const char *path);

/* In libfabric, or in an inline function of its headers. */
bool frame_is_of_libfabric(const char *path, const struct source_frame *source);

/* A name that only a communication library may define, wherever that is linked. */
bool is_reserved_api(const char *function);

/* Gives the C name of an MPI or OpenSHMEM function in any binding. False for other functions. */
bool standard_api_name(const char *function, char name[API_NAME_SIZE]);

#endif
