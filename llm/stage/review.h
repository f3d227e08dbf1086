/* The second reading: a model holds each case's `expect` against the text, and sees no answers.
 * It can only allow more or bind less, so nobody is accused unless both readings agree. */
#ifndef STAGE_REVIEW_H
#define STAGE_REVIEW_H

#include "stage/tools.h"

typedef struct {
    size_t read, widened, lowered, dropped, overruled;
} review_counts;

/* Changes the valid cases from `first` on, and adds {"test_id", "change", "reason", "was"} to
 * `changes` for each that it changed. */
MUST_CHECK bool review_cases(stage_tools *tools, json_t *cases, size_t first, json_t *changes,
                             review_counts *counts, failure *why);

#endif
