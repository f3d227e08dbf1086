/* Takes a minimizer's pair through a shrinker, in one pass. */
#ifndef TRIAGE_SHRINK_H
#define TRIAGE_SHRINK_H

#include "triage/minimize.h"
#include "triage/shrinker.h"
#include "triage/yardstick.h"

/* A case of the order's around an input. */
json_t *case_around(const minimizer *order, pair_side side, json_t *input);
bool minimizer_has_time(minimizer *order);

/* Adds pairs to `steps`, as a shrinker does, that kept their answers on shared servers. */
MUST_CHECK bool shrink_pair(minimizer *order, const yardstick *measure, run_mode mode,
                            json_t *steps, failure *why);

#endif
