/* Sorts one case's results into groups of targets that answered alike. */
#ifndef TRIAGE_COMPARE_H
#define TRIAGE_COMPARE_H

#include "engine/job.h"

typedef struct {
    target_set targets;
    const result *result;
    json_t *observation; /* only in an anomaly */
    bool accepted;       /* as against refused */
    bool allowed;        /* by `expect`, if the case has one, and by the driver's rules */
    bool from_expect;    /* no target gave it: it is what `expect` asks for */
} answer_group;

typedef struct {
    const job *job;
    size_t count;
    answer_group groups[MAX_TARGETS]; /* largest first */
    bool is_anomaly;                  /* targets differ, one is not allowed, or one crashed */
} comparison;

/* Whether an observation takes the case, as against refusing it. */
bool is_accepting(const json_t *schema, const json_t *value);
/* The rules that the driver itself found an observation to break; NULL if there are none. */
const json_t *broken_rules(const json_t *schema, const json_t *observation);
void compare(const job *done, comparison *out);
/* The target must be one that was compared. */
const answer_group *group_of(const comparison *answers, size_t target_index);
/* The driver's, for observations. */
const json_t *schema_of(const comparison *answers);
void comparison_free(comparison *done);
/* The `groups` of anomalies.jsonl. */
json_t *comparison_to_json(const comparison *answers, const roster *targets);

#endif
