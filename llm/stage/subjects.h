#ifndef STAGE_SUBJECTS_H
#define STAGE_SUBJECTS_H

#include "run/files.h"

/* Adds a subject for each finding's lead case, or for `all` anomalies, of one driver: {"id",
 * "case", "anomaly", "findings": those that it leads and then those that it is in, "logs": by
 * target}. They are in the suite's order, so that a batch shares its sections. Also counts the
 * constraints that have a case. */
MUST_CHECK bool subjects_read(const run_folder *run, const char *driver_name, bool all,
                              json_t *subjects, size_t *constraints, failure *why);
/* A finding's suspects, or if it has none, the targets that differ. */
const json_t *finding_targets(const json_t *finding);

#endif
