/* Small changes to bytes, which know no protocol. */
#ifndef EXPLORE_TEXT_MUTATIONS_H
#define EXPLORE_TEXT_MUTATIONS_H

#include "base/buffer.h"
#include "base/dice.h"
#include "explore/recent.h"

enum { LINE_CELLS = 1024 };

typedef struct {
    dice *chance;
    buffer *bytes;
    const buffer *donor; /* the like value of another case; it may be empty */
    const buffer *token; /* a word of the protocol; it may be empty */
    /* Where the change is to be; an empty range is anywhere. */
    size_t focus_start, focus_end;
    /* The changes within a line that were made lately, in whichever case. Others are preferred. */
    recent *made;     /* or NULL */
    uint64_t readers; /* the targets that take the case; a change is new to another set of them */
    uint32_t *line_changes; /* how often each sort of line was chosen, in LINE_CELLS cells */
    size_t stale_changes;   /* how many it passed over */
    bool is_stale;          /* for mutate_text() itself */
} text_order;

enum { TEXT_MUTATION_COUNT = 21 };

/* Returns which of the mutations it chose. That one may have found nothing to change. */
size_t mutate_text(text_order *order);

#endif
