/* What can be known of rules before any string is made. */
#ifndef GRAMMAR_MEASURE_H
#define GRAMMAR_MEASURE_H

#include "grammar/rule.h"

/* Sets each `shortest` and `bytes`, and the problem of a rule that is left-recursive, endless or
 * explosive. All that the rules name must be among them, or measured already. */
void measure_rules(const list *rules);
/* For a measured rule with no string of a usable size: the problem behind that. */
const char *cause_of_no_string(const rule *barren);

#endif
