/* Makes a search's mutants, and keeps those that show something new. */
#ifndef EXPLORE_BREEDER_H
#define EXPLORE_BREEDER_H

#include "explore/inquiries.h"
#include "explore/mutator.h"
#include "explore/watch.h"

/* Starts zeroed, but for the first five. */
typedef struct {
    archive *archive;
    dispatch *sender;
    inquiries *suspicions;
    watch *targets;
    mutator maker;
    recent tried;
    list again;         /* mutants that seem new, and must show so twice */
    size_t awaited;     /* mutants that are on their first run */
    bool makes_set_ups; /* a recent mutant has one that no seed has */
} breeder;

/* Adds up to `count` new mutants to `jobs`, after those that are to run again. It adds none only
 * if it can think of no more. */
MUST_CHECK bool breeder_make(breeder *self, size_t count, list *jobs, failure *why);
/* A server is started with the set-ups of the cases at hand, and again whenever it lacks one. This
 * adds a seed for each set-up of the usual lot, with no tag, so that one start will do for many
 * generations. */
MUST_CHECK bool breeder_prime(breeder *self, list *jobs, failure *why);
bool is_breeders(const job *any);
/* `is_whole` is false for a job that was cut off. */
MUST_CHECK bool breeder_take(breeder *self, job *done, bool is_whole, failure *why);
void breeder_free(breeder *self);

#endif
