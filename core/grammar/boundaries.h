/* The strings just inside and just outside a rule. */
#ifndef GRAMMAR_BOUNDARIES_H
#define GRAMMAR_BOUNDARIES_H

#include "grammar/grammar.h"
#include "grammar/matcher.h"

typedef struct {
    buffer text;
    label side;         /* valid, recipient only, or invalid */
    char *why;          /* words that can follow "with", such as "no \":\" in origin" */
    const rule *source; /* whose boundary it is; never a core rule, unless that was asked for */
} boundary_string;

void boundary_string_free(void *string);

/* Adds a boundary_string for each distinct string. Each is one change to an ordinary string: one of
 * `examples` (a list of buffer*), or else the shortest. False if the rule has no string or an
 * example does not fit it. What only narrows the result waits for grammar_warn(). */
MUST_CHECK bool find_boundaries(grammar *owner, rule *whole, const list *examples, list *strings,
                                failure *why);

#endif
