/* What the library and the command tell a program's ASan runtime. */
#ifndef LFI_BASE_ASAN_H
#define LFI_BASE_ASAN_H

/* Without this option, the shared runtime refuses to start behind a preloaded library. */
#define ASAN_ANY_ORDER "verify_asan_link_order=0"

#endif
