/* The two cases that `minimize` leaves for a finding, each in a folder of the run's. */
#ifndef RUN_PAIR_FILES_H
#define RUN_PAIR_FILES_H

#include "run/files.h"

#define RUN_MINIMAL "minimal"
#define RUN_ORDINARY "ordinary"

/* A side is {"case", "answers": {TARGET: {"outcome", "observation", "transcript"}}}. It is NULL if
 * the folder has none for the finding; release it even if this fails. */
MUST_CHECK bool pair_side_read(const run_folder *run, const char *folder, const char *finding_id,
                               json_t **side, failure *why);
/* NULL if the side has none of that target, or the name is NULL. */
const json_t *side_answer(const json_t *side, const char *target_name);
/* With no job, removes what the folder has for the finding. */
MUST_CHECK bool pair_side_write(const run_folder *run, const char *folder, const char *finding_id,
                                const job *done, const roster *targets, failure *why);
/* Copies what a finding has of a pair to another folder, under another id. */
MUST_CHECK bool pair_copy(const run_folder *from, const char *finding_id, const run_folder *to,
                          const char *new_id, failure *why);

#endif
