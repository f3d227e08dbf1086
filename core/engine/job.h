/* A prepared case and its results. */
#ifndef ENGINE_JOB_H
#define ENGINE_JOB_H

#include "engine/plan.h"
#include "engine/result.h"

enum { MAX_TARGETS = 64 };

/* Bit i stands for a run's target i. */
typedef uint64_t target_set;
#define ALL_TARGETS UINT64_MAX

static inline target_set target_bit(size_t index)
{
    return (target_set)1 << index;
}

static inline size_t target_set_size(target_set targets)
{
    return (size_t)__builtin_popcountll(targets);
}

/* A run's targets, in order. It borrows what it points to. */
typedef struct {
    const list *drivers;
    size_t count;
    const char *names[MAX_TARGETS];
    const char *driver_names[MAX_TARGETS];
} roster;

/* `count` if there is none of that name. */
size_t roster_index(const roster *targets, const char *name);
json_t *roster_names(const roster *targets, target_set chosen);

/* Where a case and its results begin in a run folder's files. */
typedef struct {
    long of_case, of_results;
} run_place;

typedef struct {
    cc_plan *plan;
    void *tag;                   /* its source's */
    void (*free_tag)(void *tag); /* or NULL */
    struct server *onward;       /* the origin behind its proxies, on their thread; or NULL */
    run_place place;
    uint64_t index;         /* its place in its batch */
    target_set wanted;      /* at first, all of its driver's targets */
    size_t pending_targets; /* under the schedule's lock */
    size_t target_count;
    /* One that is filled in before a pass is an earlier run, which the new one must repeat. */
    result results[];
} job;

/* Takes the plan over. */
job *job_of_plan(const roster *targets, cc_plan *plan);
/* Validates and prepares a case that names its driver. NULL if it is refused. */
MUST_CHECK job *job_new(const roster *targets, json_t *test_case, numbering *numbers, failure *why);
/* Adds the drivers' control cases, for those that have a target. */
MUST_CHECK bool control_jobs(const roster *targets, numbering *numbers, list *jobs, failure *why);
void job_free(void *done);
/* The targets whose result has this outcome. */
target_set targets_with(const job *done, outcome kind);
/* Those of its wanted targets that a resumed run would ask again. */
target_set targets_unsettled(const job *done);
/* Adds its lines of results.jsonl. */
void job_add_lines(buffer *out, const roster *targets, const job *done);

#endif
