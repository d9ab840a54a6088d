/* Takes in the chunks of layout_setup.h. */
#ifndef LFI_RESULTS_READER_SETUP_CHUNKS_H
#define LFI_RESULTS_READER_SETUP_CHUNKS_H

#include "results/reader/view.h"

add_chunk_fn add_lineage, add_library, add_domain, add_refusal;

#endif
