/* The rules of some specifications, with what they import from others. */
#ifndef GRAMMAR_GRAMMAR_H
#define GRAMMAR_GRAMMAR_H

#include "grammar/rule.h"
#include "spec/library.h"

typedef struct {
    spec_library *library;
    list sets;          /* the given documents', then the imported ones' */
    size_t given_count; /* of those */
    spec *core_text;
    rule_set *core;
    json_t *unavailable; /* by RFC number: why it cannot be had */
    bool network_failed;
    list problems; /* messages that wait for grammar_warn() */
    size_t warned;
    unsigned walks;
} grammar;

/* `specs` holds const spec*, which the library owns. */
void grammar_open(grammar *self, spec_library *library, const list *specs);
void grammar_close(grammar *self);

/* An RFC's rules, through the library. NULL if it cannot be had. */
MUST_CHECK rule_set *grammar_rules_of_rfc(grammar *self, long rfc, failure *why);
/* A rule of the given documents, or a core rule. One spelt exactly so wins, and "9110:Host" or
 * "myspec:line" chooses the document. */
MUST_CHECK rule *grammar_rule_named(grammar *self, const char *name, failure *why);

/* Makes rules ready for use: finds what they name, also in other RFCs, and measures it all. */
void grammar_prepare(grammar *self, const list *rules);
/* Prints the problems met since the last call. */
void grammar_warn(grammar *self);

#endif
