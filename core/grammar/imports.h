/* What a name or prose in a rule stands for. Where that cannot be found, the result is a rule with
 * no body, whose problem says why. */
#ifndef GRAMMAR_IMPORTS_H
#define GRAMMAR_IMPORTS_H

#include "grammar/grammar.h"

rule *rule_meant_by(grammar *self, const term *reference);
/* The rule of another document to which "=/" adds. */
rule *rule_extended_by(grammar *self, const rule *addition);

#endif
