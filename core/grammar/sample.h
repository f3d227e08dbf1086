/* A plain, short string for a prepared term. */
#ifndef GRAMMAR_SAMPLE_H
#define GRAMMAR_SAMPLE_H

#include "grammar/rule.h"

/* False, with some part added, if the term has no string of a usable size. */
bool add_sample(buffer *out, const term *sampled, int64_t *work);
/* Adds `count` copies of one element of a repeat or a list. False if they would be too long. */
bool add_copies(buffer *out, const term *repeat, const buffer *element, uint64_t count);

#endif
