/* Shrinks a pair of inputs, round by round. It sends nothing itself: its user asks for a round's
 * inputs, has the targets answer them, and says of each whether it is still what its side was. */
#ifndef TRIAGE_SHRINKER_H
#define TRIAGE_SHRINKER_H

#include "case/candidates.h"

typedef enum { SIDE_ORDINARY, SIDE_FAULTY, SIDE_COUNT } pair_side;

typedef struct shrinker shrinker;

/* `steps` holds pairs of inputs, each an array in the order of the sides; the ordinary one may be
 * null. The shrinker adds pairs to it, each smaller than the last. */
shrinker *shrinker_new(const json_t *schema, freedom allowed, json_t *steps);
/* Begins the next round; false if there is none. Without `has_time`, it ends the step in hand. */
bool shrinker_advance(shrinker *self, bool has_time);
/* A new input of this round, or NULL. One that it is told nothing about has failed. */
json_t *shrinker_next(shrinker *self, pair_side *side);
/* Whether this round only takes whole parts away, or back. */
bool shrinker_moves_parts(const shrinker *self);
void shrinker_tell(shrinker *self, pair_side side, const json_t *input, bool kept);
void shrinker_free(shrinker *self);

#endif
