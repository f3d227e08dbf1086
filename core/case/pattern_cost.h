/* regcomp() writes a pattern's repeats out, so nested ones would take all memory. */
#ifndef CASE_PATTERN_COST_H
#define CASE_PATTERN_COST_H

#include "base/error.h"

enum { MAX_PATTERN_SIZE = 256 };

/* For a POSIX extended regular expression of at most that size, which need not be valid. */
MUST_CHECK bool pattern_check_cost(const char *pattern, failure *why);

#endif
