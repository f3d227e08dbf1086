/* A case's `expect`: a list of partial observations, any of which is allowed. */
#ifndef CASE_EXPECT_H
#define CASE_EXPECT_H

#include "base/json.h"
#include "case/outcome.h"

/* Refuses what no observation could match, since it would accuse every target. */
MUST_CHECK bool expect_validate(const json_t *expect, const json_t *observation_schema,
                                failure *why);
bool expect_allows(const json_t *expect, outcome kind, const json_t *observation);
/* An object names some members, {"min", "max"} is a range, and arrays match element by element. */
bool partial_matches(const json_t *partial, const json_t *value);
/* {"min": 500, "max": 599}, or one of the two. */
bool partial_is_range(const json_t *partial);

#endif
