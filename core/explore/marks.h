/* What a change amounts to, free of what is particular to its case. Findings are grouped by it. */
#ifndef EXPLORE_MARKS_H
#define EXPLORE_MARKS_H

#include "explore/vocabulary.h"

/* An object. Each key is a mark, such as "field 1 by ':': control byte", and has
 *   "subject"  the line or member that it is in,
 *   "name"     that line's first word, if it is a known one,
 *   "trigger"  what is put there or taken away,
 *   "signs"    the kinds of byte in what is put there, but for letters and digits,
 *   "odd"      true if that is a byte that cannot be printed,
 *   "named"    true if the mark names its line or member,
 *   "broad"    true if it has a byte that stands for many,
 *   "lines"    hashes of the value's lines that have a known name, and that no seed has. */
json_t *marks_of(const place *change, const json_t *vocabulary);
/* The keys, sorted and joined. To free(). */
char *marks_text(const json_t *marks);

#endif
