/* cmocka's header needs these before it. */
#ifndef LFI_TESTS_UNIT_H
#define LFI_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif
