/* Mutants with no target, for whoever writes a driver's mutations. */
#ifndef EXPLORE_PREVIEW_H
#define EXPLORE_PREVIEW_H

#include "engine/plan.h"

#include <stdio.h>

/* Writes a suite of up to `count` mutants of the plans' cases; of those for the first one's driver.
 */
MUST_CHECK bool preview_mutants(const list *plans, const json_t *tokens, uint64_t seed,
                                size_t count, FILE *out, failure *why);

#endif
