/* A job as one finding sees it. A fault that the driver saw and that is not the finding's has a
 * finding of its own, so here it neither makes an answer wrong nor sets two answers apart. */
#ifndef TRIAGE_FOCUS_H
#define TRIAGE_FOCUS_H

#include "engine/job.h"

bool finding_is_about(const json_t *found, const json_t *schema, const json_t *rule);
/* A copy without those faults; without any if `found` is NULL. It borrows from `done`. */
job *focus_on(const json_t *found, const job *done);
void focus_free(job *focused);

#endif
