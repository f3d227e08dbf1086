/* Stage 5: a model reads anomalies. */
#ifndef STAGE_JUDGE_H
#define STAGE_JUDGE_H

#include "run/record.h"
#include "stage/tools.h"

/* `subjects` are as subjects.h has them. Each that has no "verdicts" gains them if the model
 * answers, and "released" if that reply was stored by version 0.1.0. */
MUST_CHECK bool judge_anomalies(stage_tools *tools, const json_t *subjects, const run_record *run,
                                failure *why);

#endif
