/* Tells when a target is too slow, too unsteady or too often dead for a search. */
#ifndef EXPLORE_WATCH_H
#define EXPLORE_WATCH_H

#include "engine/fleet.h"

/* Starts zeroed, but for the first. */
typedef struct {
    fleet *fleet;
    uint64_t since;                    /* the start of the stretch over which speeds are compared */
    uint64_t busy_before[MAX_TARGETS]; /* at that time */
    size_t in_flight, sent;            /* the second, in that stretch */
    size_t answered, repeated;
    size_t crashes[MAX_TARGETS], changes[MAX_TARGETS];
} watch;

void watch_sending(watch *self);
void watch_returning(watch *self);
/* For a mutant's first run. */
void watch_answers(watch *self, const job *done);
/* For its second, with the targets that then answered otherwise. */
void watch_repeat(watch *self, target_set changed);
/* Why one of the live targets should be set aside, to free(); or NULL. The last one stays. */
char *watch_complaint(watch *self, target_set live, size_t *target_index);

#endif
