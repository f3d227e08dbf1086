/* What a search need not report: what its seeds show, and what it has found. "One flaw, one
 * finding" in docs/explore.md has the rules. */
#ifndef EXPLORE_KNOWN_H
#define EXPLORE_KNOWN_H

#include "explore/deeds.h"

/* Starts zeroed. Marks are as in marks.h. */
typedef struct {
    json_t *habits; /* the deeds on control cases, by target and deed */
    json_t *shown;  /* how many seeds show a deed; with a subject; with a mark */
    list findings[MAX_TARGETS];
} known;

void known_add_habits(known *self, const deeds *found);
/* `marks` are of the change from the nearest control case. */
void known_add_seed(known *self, const deeds *found, const json_t *marks);
void known_add_finding(known *self, const deed *done, json_t *marks);
/* Takes back the findings that were added with this very object. */
void known_withdraw(known *self, const json_t *marks);

/* The targets that do more than they do on control cases. */
target_set known_wrong(const known *self, const deeds *found);
/* The deed's targets for which it is news. Without marks: for which it could be. */
target_set known_unexplained(const known *self, const deed *done, const json_t *marks);
/* For a change that is shrunk as far as it goes: the targets that an earlier finding shows to break
 * the same rule more plainly. */
target_set known_plainer(const known *self, const deed *done, const json_t *marks);
void known_free(known *self);

#endif
