/* A change as the title of a finding says it. */
#ifndef EXPLORE_CHANGE_WORDS_H
#define EXPLORE_CHANGE_WORDS_H

#include "case/change.h"

/* A clause such as: "Host: a" becomes "Host: a\x00". It is safe for a terminal. To free(). */
char *change_in_words(const place *change);
/* What the pair shares, and `plain` (a vocabulary) lacks, as in: beside "Connection: close". NULL
 * if that is no line, or more than a few. To free(). */
char *context_in_words(const json_t *schema, json_t *ordinary, json_t *faulty, const json_t *plain);

#endif
