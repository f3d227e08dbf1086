/* The rules for trying a case again and for blaming it: "Fast, with the same answers" in
 * docs/runs.md. They are plain functions of what was seen. */
#ifndef ENGINE_RETRY_H
#define ENGINE_RETRY_H

#include "case/outcome.h"

#include <stddef.h>

/* How a round sends its cases. */
typedef enum {
    PACE_BULK,  /* many in flight */
    PACE_AGAIN, /* only cases that were closed, side by side */
    PACE_QUIET, /* only cases that timed out, side by side */
    PACE_ALONE  /* one at a time, with a health check after each */
} pace;

/* Of a server, after a round. */
typedef enum { HEALTHY, STUCK, DEAD } health;

/* A case's earlier tries on one target. Starts zeroed; the rules keep it up to date. */
typedef struct {
    outcome previous; /* of the last, if that can be trusted */
    unsigned tries;   /* alone, or in a start that failed */
} history;

typedef struct {
    enum {
        STANDS,
        UNSTEADY, /* it stands beside the previous outcome, and is flaky if they differ */
        RETRY
    } verdict;
    pace pace; /* of the next try */
} ruling;

typedef struct {
    pace pace;
    health health;
    bool all_timed_out;
    bool server_was_fresh;
    bool server_was_reused; /* by a case that would otherwise have had a fresh one */
    bool target_drops;      /* it has been seen to close a connection for no fault of the case */
} round_facts;

/* Load, or another case, can cause these. */
bool is_doubtful(outcome kind);
/* Whether a driver has had its say, so that a server may be reused after it. */
bool is_orderly(outcome kind);
/* Whether the case got through where its last try did not. */
bool was_lost(const history *past, outcome kind);
/* `is_recent`: it was answered so shortly before the round's end that it may have done harm. */
ruling rule_on_result(history *past, const round_facts *round, outcome kind, bool is_recent);

typedef struct {
    outcome kind; /* that its cases would get: refused_setup, crashed, or else inconclusive */
    size_t sites, refused_sites; /* the second, as its log named them */
    bool has_setup;              /* the first of its cases does */
    bool must_work;              /* its cases are ordinary, and the target has never been ready */
} start_facts;

typedef struct {
    enum { START_AGAIN, BLAME_SITE, BLAME_TARGET } verdict;
    size_t most_sites; /* for the next start; 0 for all that were not refused */
} start_ruling;

/* `lead` is the history of the first of its cases. */
start_ruling rule_on_failed_start(history *lead, const start_facts *start);

#endif
