/* Makes a pair of a faulty case: a small ordinary case, and the least change to it that shows the
 * fault. docs/reading-findings.md has the method. */
#ifndef TRIAGE_MINIMIZE_H
#define TRIAGE_MINIMIZE_H

#include "engine/fleet.h"
#include "triage/ordinary.h"

typedef struct minimizer {
    fleet *fleet;
    roster targets; /* the fleet's */
    const driver *driver;
    const char *name; /* opens the ids of the two cases */
    json_t *faulty;
    const json_t *groups;   /* the targets' answers to it, as in a finding */
    const json_t *suspects; /* their names */
    /* It may have found nothing: parts of the faulty case are tried as the ordinary one too. */
    const ordinary_search *nearby;
    bool keep_bytes;
    size_t timeout_ms; /* 0 for the driver's */
    size_t seconds;    /* after these, no further round begins */
    void (*on_progress)(const struct minimizer *self);

    uint64_t start;
    size_t first_weight, weight, tried;
    bool stopped_early;
    bool had_yardstick; /* or else nothing could show whether a smaller case keeps the fault */
    /* Each was run alone on fresh targets, and has its recordings; to job_free(). */
    job *smallest;
    job *nearest; /* the ordinary case; NULL if none was found */
} minimizer;

/* Fills the second half. Refuses a case that it can neither shrink nor pair. */
MUST_CHECK bool minimize(minimizer *order, failure *why);

#endif
