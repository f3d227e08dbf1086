/* What the reports read from a run folder, checked, since a folder may come from anywhere.
 * Memory follows the number of findings, not of cases. */
#ifndef REPORT_DOSSIER_H
#define REPORT_DOSSIER_H

#include "engine/run_folder.h"

enum { MAX_SIDE_RECORDS = 10000 };

typedef struct {
    const run_folder *run;
    /* The lines of findings.jsonl, with at most MAX_LISTED_CASES `test_ids`. Where a model has
     * judged one, `analysis` is its line of analysis.jsonl. */
    json_t *findings;
    json_t *limits; /* the first MAX_SIDE_RECORDS lines of limits.jsonl */
    json_t *funnel; /* a model's funnel.json, or NULL */
    /* Optional: the sentence that an entry of `cites` marks, to free(); or NULL. */
    char *(*quote)(void *context, const json_t *cite);
    void *quote_context;
} dossier;

/* Free the dossier even if this fails. */
MUST_CHECK bool dossier_read(dossier *self, const run_folder *run, failure *why);
void dossier_free(dossier *self);
/* Fails if a finished run's files do not hold as many lines as its record counts. */
MUST_CHECK bool run_check_whole(const run_folder *run, failure *why);

/* Calls `take` on each object of one of the run's files; one that is not there has none. A failure
 * of `take` gets the file and line. */
MUST_CHECK bool run_file_each(const run_folder *run, const char *name,
                              bool (*take)(void *context, json_t *line, failure *why),
                              void *context, failure *why);

/* A case's cites, each as {"section", [url], [sentence]}. */
json_t *dossier_cites(const dossier *self, const json_t *test_case);
/* The target's entry in run.json, or NULL. */
const json_t *run_target_entry(const run_folder *run, const char *name);
/* The one of a finding's groups that holds the target, or NULL. */
const json_t *group_with(const json_t *groups, const char *target_name);

#endif
