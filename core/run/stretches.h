/* Lets a resumed run pass over long stretches of cases in which nothing was amiss, without parsing
 * them again. The file is only a short cut: whatever in it does not fit is ignored. */
#ifndef RUN_STRETCHES_H
#define RUN_STRETCHES_H

#include "base/digest.h"
#include "run/reader.h"

/* Starts zeroed, but for `run`. */
typedef struct {
    run_folder *run;
    json_reader earlier; /* the stretches of an earlier go */
    json_t *next;        /* the first of those that has not been passed */
    long used;           /* bytes of the file that still hold */

    FILE *file;
    size_t first, cases; /* of the stretch that is growing */
    run_counts counts;
    line_digest lines;
} stretches;

void stretches_open(stretches *self);
/* Moves the reader past each stretch that begins where it stands, and adds to the run's counts. */
MUST_CHECK bool stretches_pass(stretches *self, run_reader *reader, failure *why);
/* Takes each job that is written from then on: its number from 0, and its lines of results. */
MUST_CHECK bool stretches_add(stretches *self, size_t number, const job *done, bool is_anomaly,
                              const buffer *lines, failure *why);
/* A run that is complete has no more use for the file. */
void stretches_close(stretches *self, bool complete);

#endif
