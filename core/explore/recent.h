/* Hashes that were seen lately, in fixed room. It forgets as it fills. */
#ifndef EXPLORE_RECENT_H
#define EXPLORE_RECENT_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum { RECENT_CELLS = 1 << 19 };

/* Starts zeroed; free() the cells. */
typedef struct {
    uint16_t *cells;
} recent;

/* False if it was there. */
static inline bool recent_add(recent *seen, uint64_t hash)
{
    seen->cells = seen->cells ? seen->cells : allocate(RECENT_CELLS * sizeof *seen->cells);
    uint16_t *cell = &seen->cells[hash % RECENT_CELLS], bits = (uint16_t)(hash >> 48) | 1;
    bool is_new = *cell != bits;
    *cell = bits;
    return is_new;
}

#endif
