/* A case's `expect`: a list of partial observations, any of which is allowed. */
#ifndef CASE_EXPECT_H
#define CASE_EXPECT_H

#include "case/outcome.h"
#include "case/partial.h"

/* Refuses what no observation could match, since it would accuse every target. */
MUST_CHECK bool expect_validate(const json_t *expect, const json_t *observation_schema,
                                failure *why);
bool expect_allows(const json_t *expect, outcome kind, const json_t *observation);
/* Whether each field that `partial` names, but for its outcome, matches. */
bool observation_matches(const json_t *partial, const json_t *observation);

#endif
