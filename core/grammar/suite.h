/* Cases from a grammar: each boundary string of a rule, put in a place of a case. */
#ifndef GRAMMAR_SUITE_H
#define GRAMMAR_SUITE_H

#include "engine/plugin.h"
#include "spec/library.h"

/* The file of the driver's own places, to free(); NULL if it has none. */
char *grammar_places_of(const driver *owner);
/* Adds to the array `cases`. `specs` holds const spec*. `places_path` is a user's file, or NULL for
 * the driver's. Having no grammar or no places is no failure. An import that cannot be had is a
 * warning, and the rest still works. */
MUST_CHECK bool grammar_make_cases(spec_library *library, const list *specs, const driver *owner,
                                   const char *places_path, json_t *cases, failure *why);

#endif
