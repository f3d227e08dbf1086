/* A search under way, as search.c and seeds.c share it. */
#ifndef EXPLORE_STATE_H
#define EXPLORE_STATE_H

#include "explore/breeder.h"
#include "explore/search.h"
#include "explore/timeline.h"

/* A generation is made from what was known when the last but one had come back. So the targets
 * always have work, and nothing that is made depends on how quickly they did it. */
enum { GENERATIONS_IN_FLIGHT = 2 };

typedef struct {
    const run_order *order;
    const search_audience *audience;
    run_record *record;
    archive kept;
    dispatch sender;
    inquiries suspicions;
    breeder mutants;
    watch targets;
    timeline history;

    run_reader reader; /* while seeds are left */
    job *first_open;
    bool is_cut; /* the pass is ending with jobs undone */
    bool has_lost_target, is_exhausted, is_ending;
    double overtime_ends;
    list queue, undone; /* of jobs to send, and of trials' cases that were cut off */
    size_t sent, generations, unreturned[GENERATIONS_IN_FLIGHT], in_flight, confirms_at, primes_at;
    uint64_t last_tick, searching_since;
    double seconds_before;
} search;

/* For a source whose context is the search. */
MUST_CHECK bool search_tick(void *context, failure *why);
bool search_is_over(void *context);

/* Sets aside those that have failed, or that hold the search up. */
void search_check_targets(search *self);
bool search_is_out_of_time(const search *self);
bool has_results(const job *done, target_set wanted);
/* When a pass is cut, answers are handed back that nothing has checked. */
bool search_is_whole(const search *self, const job *done, target_set wanted);
/* Gives mutants at least this long, up to the driver's time-out. */
void search_be_patient(search *self, size_t milliseconds);

/* In seeds.c. Reads the folder into the archive, and runs the seeds that have no results. The
 * archive can then be added to, unless the seeds were cut off. */
MUST_CHECK bool search_take_up(search *self, failure *why);

#endif
