/* lfi's own GOT. */
#ifndef LFI_LOADER_GOT_OWN_H
#define LFI_LOADER_GOT_OWN_H

/*
 * Binds lfi's lazy slots now. The loader saves every register on the stack when it does that, which
 * takes 3 KiB with AVX-512. Linking with -z now would slow the start of every process instead.
 * Clears dlerror().
 */
void got_bind_own_slots(void);

#endif
