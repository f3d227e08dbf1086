/* What is left to do of the lot that a runner has in hand. It takes lots from the schedule, and
 * hands each case back once its result is final. */
#ifndef ENGINE_AGENDA_H
#define ENGINE_AGENDA_H

#include "engine/retry.h"
#include "engine/schedule.h"
#include "target/layout.h"

/* A job's way to a result on one target. */
typedef struct {
    job *job;
    result latest;
    history past;
    bool is_recent; /* as rule_on_result() takes it */
    bool released;  /* its result is final, and no longer ours to touch */
} attempt;

/* Attempts that are to be sent at one pace. */
typedef struct {
    pace pace;
    list attempts;
    size_t first;       /* those before it are done */
    bool wants_restart; /* it must begin on a server that has seen no case */
    unsigned placed_on; /* which of the runner's servers is known to hold its sites; 0 for none */
} task;

/* Starts zeroed, but for the first three. */
typedef struct {
    schedule *schedule;
    size_t target_index;
    const target *target;
    lot *lot;
    holding holding;
    bool reuses; /* its one case may have a server that others have had before it */
    size_t runs_left;
    attempt *attempts; /* one for each of the lot's jobs */
    list tasks;        /* the last is the current one */
} agenda;

/* Moves on to a task that has attempts left. NULL if the schedule has no more work.
 * `running` is what a server that is ready holds; or NULL. */
task *agenda_advance(agenda *self, const layout *running);
/* The current task, or NULL. */
task *agenda_task(const agenda *self);
/* Takes the list over. The task becomes the current one. */
void agenda_push(agenda *self, pace speed, list attempts);
/* Makes the attempt's latest result the job's. */
void agenda_commit(agenda *self, attempt *done);
/* Takes the target out of the run. */
void agenda_fail(agenda *self, const failure *why);
/* Drops the lot in hand, keeping the answers so far. */
void agenda_drop(agenda *self);

#endif
