/* A case with a blank for a rule's strings, and what each side may expect: docs/grammar.md. */
#ifndef GRAMMAR_PLACE_H
#define GRAMMAR_PLACE_H

#include "grammar/boundaries.h"

typedef struct {
    json_t *stencil;  /* the case, without its "grammar" */
    json_t *settings; /* that key, with what it takes from the place that it is like */
    list conditions;  /* a rule for each exception; NULL where it has no condition */
    buffer ending;    /* of the rule's strings, which the driver adds itself */
    list examples;    /* of buffer* */
} place;

/* `earlier` keeps the settings of a file's places by id. Close the place even if this fails. */
MUST_CHECK bool place_open(place *self, json_t *written, json_t *earlier, failure *why);
/* Reads the exceptions' ABNF, whose names mean what they do beside the placed rule. */
MUST_CHECK bool place_prepare(place *self, grammar *owner, const rule *placed, failure *why);
/* The case for one string, which loses its ending. True with no case if the place skips the string.
 */
MUST_CHECK bool place_fill(const place *self, const rule *placed, boundary_string *string,
                           json_t **made, failure *why);
void place_close(place *self);

#endif
