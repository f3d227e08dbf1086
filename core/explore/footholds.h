/* A foothold is a mutant whose one change was understood: targets that take its parent take it too,
 * but answer in another shape. "Connection: close" is one. It has opened code that no seed reaches,
 * so it is searched as a seed is, even if another case behaves alike. */
#ifndef EXPLORE_FOOTHOLDS_H
#define EXPLORE_FOOTHOLDS_H

#include "explore/corpus.h"
#include "explore/shape.h"

/* Starts zeroed. */
typedef struct {
    shape_sets taking; /* the shapes in which a target takes a case */
    buffer shapes;     /* a few bits of each kept case's, for each target */
    json_t *effects;   /* which target answers in which shape after a change to what */
} footholds;

/* For each kept case, in the corpus's order. */
void footholds_learn(footholds *self, const job *kept, target_set takers);
/* The targets on which the mutant's change has had such an effect. None if the parent is neither a
 * seed nor a foothold, or if the corpus has no room for more. */
target_set footholds_moved(const footholds *self, const corpus *kept, size_t parent,
                           const job *mutant);
/* Whether no earlier change to this subject had the same effect on one of those targets. */
bool footholds_is_new(const footholds *self, const job *mutant, target_set moved,
                      const char *subject);
void footholds_add(footholds *self, const job *mutant, target_set moved, const char *subject);
void footholds_free(footholds *self);

#endif
