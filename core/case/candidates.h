/* The pairs of inputs that are one step smaller than a given one. A pair is a JSON array: an
 * ordinary input, or null, and a faulty one. */
#ifndef CASE_CANDIDATES_H
#define CASE_CANDIDATES_H

#include "case/change.h"
#include "case/cuts.h"

typedef struct {
    bool cuts_change;     /* the faulty input may lose what only it has */
    bool cuts_far_change; /* even if that is most of it */
    grain finest;
    const json_t *plain; /* inputs whose parts are never dropped; or NULL */
    /* The change was made by chance, so it is taken back and made plain, in place of being cut. */
    bool of_mutant;
} freedom;

/* How many ways there are to make a pair smaller. */
size_t ways_of(const freedom *allowed);

typedef struct {
    size_t edits, changed_bytes;
    size_t oddness, weight; /* of the faulty input */
} pair_size;

/* The size of the change counts first. */
bool pair_is_smaller(pair_size a, pair_size b);

typedef struct {
    list all;         /* the options, most promising first */
    bool combine;     /* those that work are worth trying together */
    bool moves_parts; /* they make up no text, and cut none */

    const json_t *schema;
    json_t *pair;
    size_t way;
    place *change;
    list places;
} candidates;

/* Borrows the pair. `turn` counts the ways from 0. */
void candidates_list(candidates *made, const json_t *schema, json_t *pair, const freedom *allowed,
                     size_t turn);
/* A new pair, which takes all the chosen options and may be invalid. NULL if it is no smaller.
 * Measuring is slow, and is left out if `size` is NULL. */
json_t *candidates_apply(candidates *from, const list *chosen, pair_size *size);
/* Leaves it empty. */
void candidates_free(candidates *done);

#endif
