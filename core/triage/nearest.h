/* What a target that breaks `expect` should have answered. */
#ifndef TRIAGE_NEAREST_H
#define TRIAGE_NEAREST_H

#include "triage/compare.h"

typedef struct {
    result outcome;
    answer_group group; /* its observation may hold the ranges and conditions of `expect` */
} nearest_answer;

/* The deviant's answer, amended to satisfy the entry of `expect` that differs only in detail, and
 * least; or else the first entry. A finding that is worded against this depends on no other target,
 * and names nothing that `expect` leaves open. */
void nearest_answer_find(nearest_answer *out, const json_t *schema, const json_t *expect,
                         const answer_group *deviant);
void nearest_answer_free(nearest_answer *done);

#endif
