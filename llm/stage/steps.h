/* The stages ahead of a run, as the commands take them: do the work, say what came of it, and write
 * the file. A dry run writes nothing, and neither does a stage that waits and has nothing yet. */
#ifndef STAGE_STEPS_H
#define STAGE_STEPS_H

#include "stage/extract.h"

MUST_CHECK bool step_extract(stage_tools *tools, const extraction_scope *scope, json_t *constraints,
                             const char *path, failure *why);
/* With a run folder, this is a further round, and `cases` begins with that run's: `earlier`
 * of them. */
MUST_CHECK bool step_generate(stage_tools *tools, const json_t *constraints, const char *run,
                              json_t *cases, size_t *earlier, const char *path, failure *why);
/* Reads the cases from `first` on, and adds to `changes` as review_cases() does. */
MUST_CHECK bool step_review(stage_tools *tools, json_t *cases, size_t first, json_t *changes,
                            const char *path, failure *why);
/* Adds the cases that the specifications' grammar gives for the sections in scope. */
MUST_CHECK bool step_grammar(stage_tools *tools, const extraction_scope *scope, json_t *cases,
                             const char *path, failure *why);

#endif
