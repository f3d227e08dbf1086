/* A source gives a pass its cases, and is told their results. A suite is the simplest one; others
 * choose their next cases by the answers so far. All calls come on the thread that runs the pass.
 */
#ifndef ENGINE_SOURCE_H
#define ENGINE_SOURCE_H

#include "engine/job.h"

/* A call that returns false ends the pass with its failure. */
typedef struct {
    /* Gives the next job, or NULL for "nothing yet". */
    bool (*next)(void *context, job **out, failure *why);
    /* Gets each job back, in the order given, once its targets are done. After an interrupt, some
     * of its results are missing. May be NULL. */
    bool (*take)(void *context, job *finished, failure *why);
    /* Called when `next` has nothing and all jobs are back. The pass goes on if it sets `more`.
     * May be NULL. */
    bool (*caught_up)(void *context, bool *more, failure *why);
    /* Called often while the pass waits. May be NULL. */
    bool (*tick)(void *context, failure *why);
    void *context;
    bool keeps_jobs; /* or else the pass frees them */
    /* Ends the pass at once, as an interrupt does. Then `take` gets every job that `next` gave. May
     * be NULL. */
    bool (*is_over)(void *context);
} source;

#endif
