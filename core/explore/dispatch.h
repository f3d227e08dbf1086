/* Turns the inputs that a search makes up into jobs. */
#ifndef EXPLORE_DISPATCH_H
#define EXPLORE_DISPATCH_H

#include "engine/job.h"

typedef struct {
    const driver *driver;
    const roster *targets;
    bool as_written;
    numbering numbers;
} dispatch;

/* Stands for the input, whatever search made it. */
uint64_t hash_input(const json_t *input);
/* A case around an input. `keys` are the engine's, and may be NULL; the id is by the hash unless
 * they have one. */
json_t *case_of_input(const driver *owner, json_t *input, uint64_t hash, json_t *keys);
/* The engine's keys that a mutant has from its parent; a new object. */
json_t *heritable_keys(const json_t *test_case);
/* The job is NULL if the driver refuses the case, or finds it not worth sending. Fails if the
 * driver crashes. */
MUST_CHECK bool dispatch_job(dispatch *self, json_t *test_case, target_set wanted, job **made,
                             failure *why);

/* Whether its driver shares servers by rewriting cases, and could not with this one. */
bool costs_a_start(const dispatch *self, const cc_plan *plan);

#endif
