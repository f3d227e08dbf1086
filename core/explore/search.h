/* A search from a run folder's cases, going on from whatever the folder holds. docs/explore.md has
 * the method. */
#ifndef EXPLORE_SEARCH_H
#define EXPLORE_SEARCH_H

#include "triage/conduct.h"

typedef struct {
    void (*on_progress)(const char *phase, const run_record *so_far);
    void (*on_finding)(const json_t *found);
    void (*on_notice)(const char *text);
} search_audience;

/* `tokens` is an array, or NULL. An interrupt is no failure: the run then ends as "interrupted". */
MUST_CHECK bool search_run(const run_order *order, const json_t *tokens,
                           const search_audience *audience, failure *why);

#endif
