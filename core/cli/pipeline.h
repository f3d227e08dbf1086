/* The stages from specifications to a finished run, in a campaign's folder. */
#ifndef CLI_PIPELINE_H
#define CLI_PIPELINE_H

#include "cli/stage_command.h"

typedef struct {
    size_t constraints, cases;
    size_t keyword_sentences; /* counted only if there is no model */
    bool is_final;            /* the grammar has had its turn */
    char *run;    /* the last run folder, to free(); NULL if the stages stopped short of it */
    char *search; /* the same for the search */
} pipeline_end;

/* Settles --out, which has a default, and opens the driver, the model and the specifications. */
MUST_CHECK bool pipeline_open(stage_command *command, const char *default_prefix, bool needs_model,
                              failure *why);
/* Extracts, generates, reviews and runs, then does all but the first again for each further round.
 * The last round also has the grammar's cases; with no model, only those. */
MUST_CHECK bool pipeline_run(stage_command *command, const char *folder, size_t rounds,
                             pipeline_end *end, failure *why);
/* Searches from the cases of the last run, or if there is none, from the driver's controls. */
MUST_CHECK bool pipeline_search(stage_command *command, size_t seconds, pipeline_end *end,
                                failure *why);

#endif
