/* Finds the passages of a document that are written like rules. */
#ifndef GRAMMAR_PASSAGES_H
#define GRAMMAR_PASSAGES_H

#include "grammar/rule.h"

typedef struct {
    rule *read;      /* with a body, or else a problem */
    bool in_grammar; /* in a file or a code block that holds nothing but ABNF */
    bool is_spaced;  /* a space comes before its "=", unlike in most sample messages */
} rule_passage;

/* Adds them in order; they live in the set's memory. Stray lines become the set's remarks. */
void find_rule_passages(rule_set *set, list *passages);

#endif
