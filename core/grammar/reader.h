/* Reads a document's rules, and leaves out the examples that only look like rules. */
#ifndef GRAMMAR_READER_H
#define GRAMMAR_READER_H

#include "grammar/rule.h"

/* DIGIT, CRLF and the other rules that every grammar may use, as ABNF. */
extern const char core_rules[];

/* The document must outlive the set. It never fails: a malformed rule has a problem, not a body. */
rule_set *rule_set_read(const spec *document);

#endif
