/* Hands lots of cases to the targets' runners, across threads. */
#ifndef ENGINE_SCHEDULE_H
#define ENGINE_SCHEDULE_H

#include "engine/job.h"

#include <pthread.h>
#include <stdatomic.h>

/* Jobs that may share a server. */
typedef struct {
    list jobs;
    const char *name; /* NULL for a job that has a server to itself */
    const driver *driver;
    target_set wanted;
    size_t pending_targets; /* under the schedule's lock */
} lot;

/* The set-up that a runner has a server for, or is starting one for. It starts zeroed, and is the
 * schedule's to read and write. */
typedef struct {
    bool is_listed, holds;
    digest setup;
} holding;

typedef struct {
    bool isolate;       /* a fresh server for every case, as written */
    bool confirm;       /* one case at a time, as written, after a restart */
    bool proving;       /* a server that will not start is the target's fault, not a case's */
    size_t repeat;      /* runs of each case; 0 is one */
    size_t record_size; /* of each exchange's transcript; 0 for none */
    size_t timeout_ms;  /* 0 for the driver's */
    size_t hurry_ms;    /* a shorter time-out for cases that run side by side; 0 for none */
} run_mode;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    run_mode mode;
    struct {
        list lots;
        size_t next;
        list holdings;
        size_t unfinished; /* of the lots that it was given */
        uint64_t busy_time, busy_since;
        failure *fault; /* why the target is out of the run */
    } queues[MAX_TARGETS];
} schedule;

void schedule_init(schedule *work);
void schedule_destroy(schedule *work);
void schedule_add(schedule *work, lot *shared);
/* NULL when nothing waits. */
lot *schedule_take(schedule *work, size_t target_index);
/* The same, for a runner that reuses servers. It takes a lot for the set-up that it holds, which
 * may be NULL; or else one for a set-up that no other runner holds; or else one whose holders are
 * far behind. Otherwise it leaves them to their holders. */
lot *schedule_take_for(schedule *work, size_t target_index, const digest *held, holding *own);
/* The set-up of a lone case that allows reuse; or NULL. */
const digest *reusable_setup(const lot *waiting);
/* One target is done with the job, or with the lot. */
void schedule_release(schedule *work, job *done);
void schedule_finish(schedule *work, size_t target_index, lot *shared);
/* For how many microseconds in all the target has had a lot to finish. */
uint64_t schedule_busy_time(schedule *work, size_t target_index);
/* Forgets the lots that wait. */
void schedule_clear(schedule *work);
/* Whether a job's or a lot's pending targets are none. Waits a moment at most. */
bool schedule_await(schedule *work, const size_t *pending_targets);

/* Takes the target out of the run; the first reason stays. */
void schedule_fail(schedule *work, size_t target_index, const failure *why);
const failure *schedule_fault(schedule *work, size_t target_index);

#endif
