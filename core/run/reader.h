/* Streams a run folder's cases, each with its results. */
#ifndef RUN_READER_H
#define RUN_READER_H

#include "run/files.h"

typedef struct {
    const run_folder *run;
    const roster *targets;
    /* Set these after opening. */
    numbering *numbers;   /* NULL prepares cases as they are written */
    list *prepared;       /* optional: the first cases' plans, which it takes over one by one */
    bool checked;         /* this process has just validated and written the cases */
    bool without_results; /* gives bare cases from then on */

    json_reader cases, results;
    json_t *next_result;
    long results_used; /* bytes of results.jsonl that belong to the cases given so far */
    long next_result_end;
} run_reader;

/* Close the reader even if this fails. */
MUST_CHECK bool run_reader_open(run_reader *reader, const run_folder *run, const roster *targets,
                                failure *why);
/* Gives the next job, or NULL at the end. In an unfinished run, results may be missing. */
MUST_CHECK bool run_reader_next(run_reader *reader, job **next, failure *why);
/* Moves past so many cases and results without parsing them, if those results have this
 * line_digest. Otherwise it stays where it is. */
MUST_CHECK bool run_reader_pass(run_reader *reader, size_t cases, size_t results,
                                const char *wanted, bool *passed, failure *why);
/* Gives the job that is stored at a place. */
MUST_CHECK bool run_reader_at(run_reader *reader, run_place place, job **found, failure *why);
void run_reader_close(run_reader *reader);

/* The drivers' control cases with their recorded results, as jobs. */
MUST_CHECK bool run_read_controls(const run_folder *run, const roster *targets, list *jobs,
                                  failure *why);

#endif
