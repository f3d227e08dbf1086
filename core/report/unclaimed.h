/* What a run says of the cases that a baseline lists and its findings do not. */
#ifndef REPORT_UNCLAIMED_H
#define REPORT_UNCLAIMED_H

#include "report/dossier.h"

/* Maps each claim of the entries that differ from `currents` to its answer in words, or to null if
 * the run compared none. */
MUST_CHECK json_t *answers_unclaimed(const json_t *entries, const json_t *currents,
                                     const dossier *now, failure *why);
/* A case that did not run, as in a shard, is taken to be as it was. Returns whether there is any.
 */
bool add_cases_not_run(json_t *current, const json_t *entry, const json_t *answers);

#endif
