/* ABNF's own syntax: RFC 5234, the %s and %i of RFC 7405, and the "#" of RFC 9110. */
#ifndef GRAMMAR_PARSER_H
#define GRAMMAR_PARSER_H

#include "grammar/rule.h"

typedef struct {
    size_t lines_in; /* how many line ends come before it */
    char message[160];
} syntax_error;

/* The size of the rule name that the text opens with, or 0. */
size_t name_size(const char *text);
/* Reads what follows a rule's "=", with its comments and line ends. NULL if it is malformed. */
term *parse_elements(const rule *home, const char *text, syntax_error *error);

#endif
