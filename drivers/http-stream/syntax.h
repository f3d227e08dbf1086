/* The small pieces of HTTP's grammar: tokens, lists, lines and field lines. */
#ifndef STREAM_SYNTAX_H
#define STREAM_SYNTAX_H

#include "kit/wire.h"
#include "traits.h"

/* A recipient may end a line at a bare LF, with or without all the CRs before it (RFC 9112 2.2).
 * One that does not may find the LF in a value, and make it a space (RFC 9110 5.5). */
typedef enum line_rule { LF_ENDS_LINE, CRS_AND_LF_END_LINE, LF_IS_SPACE, LINE_RULES } line_rule;

typedef struct field {
    cc_bytes name;
    cc_bytes value; /* any CR, LF or NUL inside it stands for a space */
} field;

size_t token_size(cc_bytes text);
bool is_token(cc_bytes text);
/* Whether all bytes are letters, digits or among `marks`. */
bool is_made_of(cc_bytes text, const char *marks);

/* Without the spaces at its ends, and the bytes that stand for spaces. */
cc_bytes without_spaces(cc_bytes value);
/* The next element of a list, which may be empty. Fails after the last. */
cc_bytes take_element(reader *list);

/* Both fail if the bytes end first, and add what they meet to `traits`. */
cc_bytes take_head_line(reader *in, line_rule rule, trait_set *traits);
/* Passes over malformed lines. False at the empty line that ends the section, or on failure. */
bool take_field(reader *in, line_rule rule, trait_set *traits, field *out);

#endif
