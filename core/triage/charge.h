/* One thing that one anomaly shows. */
#ifndef TRIAGE_CHARGE_H
#define TRIAGE_CHARGE_H

#include "engine/job.h"
#include "triage/mistake.h"

enum { MAX_REASONS = 4 };

typedef struct {
    target_set deviants;    /* one target, if it accuses */
    bool accuses;           /* if not, the targets merely differ */
    bool standing;          /* the target does this on ordinary cases too */
    bool lacks;             /* a control shows that it lacks a feature which the case mentions */
    char *kind;             /* what the deviants do; equal for the same kind of difference */
    const char *level;      /* of the rule that they break; or NULL */
    const char *part_level; /* the same, unless a rule has taken the place of `expect` */
    json_t *rule;           /* the one of the answer's `broken` that this is about; or NULL */
    mistake mistake;
    char *cause; /* equal for charges that are taken to show one bug */
    int score;
    const char *reasons[MAX_REASONS]; /* unused ones are NULL */
    /* Of a finding's charges, one of the highest rank leads; and of those, the least odd. */
    int rank;
    size_t oddness;
} charge;

void charge_add_weight(charge *made, int points, const char *reason);
charge charge_copy(const charge *made);
void charge_clear(charge *done);
/* For one that was allocated. */
void charge_free(void *done);

#endif
