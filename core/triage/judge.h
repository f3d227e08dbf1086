/* Decides who is suspect in an anomaly, of what, and how much that weighs: "How findings are made"
 * in docs/runs.md. */
#ifndef TRIAGE_JUDGE_H
#define TRIAGE_JUDGE_H

#include "triage/compare.h"

typedef struct {
    target_set deviants; /* one target, if it accuses */
    bool accuses;        /* if not, the targets merely differ */
    bool standing;       /* the target does this on ordinary cases too */
    char *kind;          /* what the deviants do; equal for the same kind of difference */
    const char *level;   /* of the `expect` that they break; or NULL */
    int score;
    const char *reasons[3]; /* unused ones are NULL */
} charge;

/* Starts zeroed. */
typedef struct {
    json_t *standing[MAX_TARGETS]; /* the differences that each shows on control cases */
} judge;

void judge_learn_control(judge *self, const comparison *control);
/* Adds a charge for each separate thing that the anomaly shows; perhaps none. */
void judge_anomaly(const judge *self, const roster *targets, const comparison *anomaly,
                   list *charges);
void charge_free(void *done);
void judge_free(judge *self);

#endif
