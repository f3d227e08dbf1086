/* A change as the title of a finding says it. */
#ifndef EXPLORE_CHANGE_WORDS_H
#define EXPLORE_CHANGE_WORDS_H

#include "case/change.h"

/* A clause such as: "Host: a" becomes "Host: a\x00". It is safe for a terminal. To free(). */
char *change_in_words(const place *change);

#endif
