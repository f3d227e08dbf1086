/* Whether a string fits a prepared term. Every way to read it is tried, as ABNF wants: a repeat is
 * not greedy, and the order of alternatives does not count. */
#ifndef GRAMMAR_MATCHER_H
#define GRAMMAR_MATCHER_H

#include "grammar/rule.h"

typedef enum {
    LABEL_VALID,
    LABEL_RECIPIENT_ONLY, /* a list has an empty element, which only a sender must avoid */
    LABEL_INVALID,
    LABEL_UNKNOWN, /* it depends on a rule with no body */
    LABEL_TOO_COSTLY
} label;

/* Both take the steps that they need off `*work`, and give up when it runs out. */
label label_of(const term *whole, const char *text, size_t size, int64_t *work);
/* Where `head` ends in a string that is `head` and then `tail`; false if there is no such place. */
bool split_string(const term *head, const term *tail, const char *text, size_t size, size_t *end,
                  int64_t *work);

#endif
