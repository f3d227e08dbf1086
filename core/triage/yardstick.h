/* Tells, from the targets' answers alone, whether a case that nobody wrote still shows a fault, or
 * is still ordinary. */
#ifndef TRIAGE_YARDSTICK_H
#define TRIAGE_YARDSTICK_H

#include "engine/job.h"

/* Starts zeroed, but for the first four. */
typedef struct {
    const json_t *found; /* the finding */
    target_set suspects;
    target_set witnesses; /* the targets that answer the faulty case rightly */
    bool has_rule;        /* someone wrote down what the faulty case should get */

    bool has_crash, has_oracle;
    job *faulty;
    char *fault, *usual;
} yardstick;

/* Takes the fault's measure from a case that has no `expect`. The job must outlive the yardstick.
 */
void yardstick_set_faulty(yardstick *self, const job *whole);
void yardstick_set_ordinary(yardstick *self, const job *done);
void yardstick_free(yardstick *self);

/* Whether anything would show that a smaller case has lost the fault. */
bool yardstick_can_tell(const yardstick *self);
/* Whether the fault is one only by the written rule, which a crash is not. */
bool yardstick_follows_rule(const yardstick *self);
bool shows_the_fault(const yardstick *self, const job *done);
bool stays_ordinary(const yardstick *self, const job *done);
/* For a part of the faulty case: what it adds to its distance as the ordinary one, as in
 * ordinary.h; SIZE_MAX if it will not do. */
size_t handicap_as_ordinary(const yardstick *self, const job *done);

#endif
