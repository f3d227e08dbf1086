/* Tells when a target is too slow, too unsteady or too often dead for a search. */
#ifndef EXPLORE_WATCH_H
#define EXPLORE_WATCH_H

#include "engine/fleet.h"

/* Starts zeroed, but for the first; then call watch_skip(). */
typedef struct {
    fleet *fleet;
    /* How long each target has had work, and on how many cases. Both are halved after each stretch.
     */
    uint64_t busy[MAX_TARGETS];
    size_t sent;
    uint64_t counted[MAX_TARGETS]; /* of the schedule's times */
    uint64_t since;                /* the start of this stretch */
    /* Those that got cases of their own: in it or the one before, and in it. */
    target_set burdened, lately_burdened;
    size_t answered, repeated;
    uint64_t waited_ms[MAX_TARGETS]; /* for those answers, in all */
    size_t crashes[MAX_TARGETS], changes[MAX_TARGETS];
} watch;

/* `alone` are the targets that get a case which the others do not. */
void watch_sending(watch *self, target_set alone);
/* The time since the last look does not count. */
void watch_skip(watch *self);
/* For a mutant's first run. */
void watch_answers(watch *self, const job *done);
/* For its second, with the targets that then answered otherwise. */
void watch_repeat(watch *self, target_set changed);
/* How many mutants a second the slowest live target takes while it has a supply of them; so
 * without its starts, and the waits for the last of a batch. */
size_t watch_pace(const watch *self, target_set live);
/* Why one of the live targets should be set aside, to free(); or NULL. The last one stays. */
char *watch_complaint(watch *self, target_set live, size_t *target_index);

#endif
