/* Reads the chunks of errors and counters. */
#ifndef LFI_RESULTS_READER_ERROR_CHUNKS_H
#define LFI_RESULTS_READER_ERROR_CHUNKS_H

#include "results/reader/view.h"

add_chunk_fn add_error, add_counter;

#endif
