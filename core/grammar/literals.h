/* The words of a specification's grammar, as tokens for a search. */
#ifndef GRAMMAR_LITERALS_H
#define GRAMMAR_LITERALS_H

#include "spec/spec.h"

/* Adds each literal of the document's ABNF to the array once, in the text's order, in the bytes
 * notation. It fetches nothing and prints nothing. */
void grammar_add_literals(const spec *document, json_t *tokens);

#endif
