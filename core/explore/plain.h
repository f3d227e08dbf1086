/* The plain cases, from which a search measures the others: the controls, and some seeds. */
#ifndef EXPLORE_PLAIN_H
#define EXPLORE_PLAIN_H

#include "explore/deeds.h"

/* Starts zeroed. */
typedef struct {
    list all;
} plain_cases;

/* `ordinary` are the targets that take it and are not charged; `wrong`, those that are charged. */
void plain_add(plain_cases *self, json_t *input, target_set ordinary, target_set wrong);
/* The one that shares most words with the input. Borrowed. */
json_t *plain_most_alike(const plain_cases *self, const json_t *input);
/* Borrowed: the nearest one that could be the ordinary case for a deed, if it is nearer than
 * `distance`; else NULL. */
json_t *plain_nearer(const plain_cases *self, const json_t *schema, const deed *done,
                     json_t *faulty, size_t distance);
void plain_free(plain_cases *self);

/* Whether a case with such targets could be the ordinary one for the deed. */
bool suits_as_ordinary(const deed *done, target_set ordinary, target_set wrong);

#endif
