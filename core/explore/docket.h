/* A mutant that gets a target charged where its parent did not is a suspicion. The docket holds
 * those that wait to be shrunk, and says whose turn it is. */
#ifndef EXPLORE_DOCKET_H
#define EXPLORE_DOCKET_H

#include "explore/archive.h"

enum { GRAVE_SCORE = 8 };

/* Suspicions of one deed, one target and one subject are most likely one flaw. So only the smallest
 * waits, and each inquiry doubles the time until the next. */
typedef struct {
    size_t order, attempts, rests_until;
    size_t misses;          /* inquiries into its deed, on any subject, that found nothing new */
    bool is_busy, is_first; /* the second: its deed has had no inquiry */
    /* The suspicion that waits, if `faulty` is set. */
    json_t *faulty;
    deed done;
    size_t parent, size;
    char *change;
    bool is_compound; /* it has several changes */
    bool costs_starts;
} slot;

/* Starts zeroed, but for the first. */
typedef struct {
    archive *archive;
    list slots;
    json_t *slot_by_key;
    json_t *pursued; /* the deeds, with their misses, and the changes that have had an inquiry */
    size_t round;
} docket;

/* `parent` is an index into the corpus, and `before` its input. */
void docket_add(docket *self, const job *done, const deeds *found, size_t parent, json_t *before,
                bool costs_starts);
/* Adds the slots whose suspicions may have an inquiry now, the most promising first. */
void docket_list_due(docket *self, list *due);
bool docket_was_pursued(const docket *self, const deed *done);
/* Empties the slot for an inquiry. False if a finding that was made meanwhile explains it. */
bool docket_take(docket *self, slot *seat, const json_t *parent_case);
/* Ends the slot's inquiry, which has `missed` if it found nothing new. */
void docket_release(docket *self, slot *seat, bool missed);
/* Gives up the deeds that wait for their first inquiry, and counts them. */
size_t docket_give_up(docket *self);
/* Ends the short rests, for a search that is about to end. */
void docket_wake(docket *self);
void docket_free(docket *self);

#endif
