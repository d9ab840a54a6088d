/* What the tests of the rule readers share. */
#ifndef LFI_TESTS_RULES_SUPPORT_H
#define LFI_TESTS_RULES_SUPPORT_H

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "rules/config.h"
#include "rules/match.h"

/* @file only names the text, and so chooses between INI and YAML. Warnings are wanted. */
struct config parse(const char *file, const char *text);
/* Fails the test if there is any error. */
struct config parse_valid(const char *file, const char *text);

void assert_contains(const char *text, const char *expected);
/* Asserts that @config has no rule and exactly one error, with @expected in it; then frees it. */
void assert_refused(struct config config, const char *expected);
/* The names of the ops in table order, with spaces between. */
void assert_ops(const struct op_mask *ops, const char *expected);

#endif
