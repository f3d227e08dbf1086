/* A lead is the shrunk case of one of a search's findings. It says itself whom it accuses, and of
 * what, so the findings can be made again from the folder's cases and results. */
#ifndef EXPLORE_LEADS_H
#define EXPLORE_LEADS_H

#include "explore/archive.h"

/* The engine's keys of a lead, as a new object. */
json_t *lead_keys(const roster *targets, const deed *done, json_t *marks, const char *description);
/* NULL unless the case is a lead. */
json_t *lead_marks(const json_t *test_case);
deed lead_deed(const roster *targets, const json_t *test_case);
void lead_set_suspects(json_t *test_case, const roster *targets, target_set suspects);

/* Keeps a copy of the job. */
MUST_CHECK bool leads_take(archive *self, const job *done, failure *why);
/* Writes the findings of all leads so far, and sets the run's status. */
MUST_CHECK bool leads_write_findings(archive *self, run_status status, failure *why);

#endif
