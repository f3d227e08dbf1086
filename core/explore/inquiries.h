/* A few suspicions at a time become inquiries, which shrink each to a pair beside the search's own
 * cases. */
#ifndef EXPLORE_INQUIRIES_H
#define EXPLORE_INQUIRIES_H

#include "explore/dispatch.h"
#include "explore/docket.h"
#include "triage/shrinker.h"

typedef struct {
    deed done;      /* its targets are the suspects */
    json_t *keys;   /* the heritable ones */
    json_t *steps;  /* the shrinker's */
    json_t *marks;  /* of the last step */
    buffer renamed; /* trials that were kept though they break another rule */
    shrinker *pair;
    size_t trials, rounds, awaited, steps_marked;
    slot *slot;
    bool is_given_up;
    bool costs_starts; /* its mutant did, so its trials may */
} inquiry;

/* Starts zeroed, but for the first two and the docket's archive. */
typedef struct {
    archive *archive;
    dispatch *sender;
    docket waiting;
    size_t
        spent[2]; /* on later inquiries into a deed, and on first ones; a trial for each target */
    list open;
    list ready; /* shrunk, and taken for findings until they are confirmed or not */
} inquiries;

/* `parent` is an index into the corpus, and `before` its input. */
void inquiries_suspect(inquiries *self, const job *done, const deeds *found, size_t parent,
                       json_t *before);
/* Adds the next round's trials to `jobs`, each tagged with its inquiry. New inquiries begin while
 * fewer than `allowance` trials on all targets were spent, or some times that for a deed that has
 * had none. Without `has_time`, none begins, and the others end where they are. */
MUST_CHECK bool inquiries_advance(inquiries *self, size_t allowance, bool has_time, list *jobs,
                                  failure *why);
/* Whether a first inquiry is open into something grave, or into anything while nothing is found. */
bool inquiries_are_urgent(const inquiries *self);
void inquiries_take(inquiries *self, inquiry *owner, const job *trial);
/* [ordinary, faulty] */
json_t *inquiry_pair(const inquiry *one);
void inquiry_free(void *done);
void inquiries_free(inquiries *self);

#endif
