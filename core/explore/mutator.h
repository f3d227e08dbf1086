/* Makes a mutant of a case's input, from its driver's schema and its driver's own mutations. */
#ifndef EXPLORE_MUTATOR_H
#define EXPLORE_MUTATOR_H

#include "engine/plan.h"
#include "explore/text_mutations.h"

/* A kind is one sort of mutation; of a text, one that makes it shorter or one that does not. */
enum { TEXT_KINDS = 2 * TEXT_MUTATION_COUNT, MUTATION_KINDS = TEXT_KINDS + 5, MOST_STACKED = 3 };

/* Starts zeroed, but for the first three. */
typedef struct {
    const driver *driver;
    const json_t *tokens; /* beside the schema's; an array, or NULL */
    dice chance;
    recent changes;
    uint32_t line_changes[LINE_CELLS];
    struct {
        size_t made, stalled;
    } kinds[MUTATION_KINDS];
} mutator;

typedef struct {
    json_t *input; /* NULL if this try gave none; it may be invalid */
    size_t kinds[MOST_STACKED], kind_count;
    size_t stale_changes; /* that were passed over, as they had been made lately */
} mutant;

/* The inputs that a mutant comes from. */
typedef struct {
    json_t *parent;
    json_t *other;       /* to take parts from */
    json_t *grandparent; /* or NULL. What the parent has beyond it gets most of the changes. */
    uint64_t readers;    /* the targets that take the parent, and so will read a change to it */
    bool is_foothold;    /* its mutants get more of the driver's changes, which add parts to it */
} parentage;

/* A new object with the case's keys that a mutant inherits from its driver. */
json_t *heritable_input(const driver *owner, const json_t *test_case);
/* Fails only if the driver crashes. */
MUST_CHECK bool mutator_make(mutator *self, const parentage *from, mutant *made, failure *why);
/* Kinds that often leave a target waiting, or dead, are then made less often. */
void mutator_learn(mutator *self, const mutant *sent, bool stalled);
void mutator_free(mutator *self);

#endif
