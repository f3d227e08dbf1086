/* The stretches in which two texts differ. */
#ifndef CASE_HUNKS_H
#define CASE_HUNKS_H

#include "base/buffer.h"

/* The first text has `removed` bytes at `from`, where the second has `added` bytes at `to`. */
typedef struct {
    size_t from, removed;
    size_t to, added;
} hunk;

enum { MAX_HUNKS = 8 };

/* Fills in the hunks, in order, and returns how many. One that adds or removes whole lines begins
 * where they do. */
size_t hunks_between(const buffer *before, const buffer *after, hunk found[MAX_HUNKS]);

#endif
