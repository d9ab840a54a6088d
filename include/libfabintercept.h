/* SPDX-License-Identifier: BSD-2-Clause */
/* Another name for lfi's header. */
#include <lfi/lfi.h>
