/* For a driver's `mutate`: choosing, and changing the mutant in place. */
#ifndef KIT_MUTATING_H
#define KIT_MUTATING_H

#include "values.h"

/* One kind of change. A driver's `mutate` can be `return PICK(plan, table)(plan, mutant, other)`.
 */
typedef bool mutation(cc_plan *plan, cc_value *mutant, const cc_value *other);

#define PICK(plan, array) ((array)[host->random(plan, COUNT(array))])

static inline bool one_in(cc_plan *plan, uint64_t chances)
{
    return host->random(plan, chances) == 0;
}

/* A part of the mutant, which is the driver's to change. Never for a part of `other`. */
static inline cc_value *editable(const cc_value *part)
{
    return (cc_value *)part;
}

/* NULL if there is none. */
const cc_value *any_element(cc_plan *plan, const cc_value *array);
/* The array at `key`; an empty one is added if there is none. */
cc_value *array_at(cc_value *object, const char *key);
void insert_anywhere(cc_plan *plan, cc_value *array, cc_value *element);

/* A number that fits so many bits: at or beside an end, the sign bit, or `usual`. */
uint64_t edge_number(cc_plan *plan, unsigned bits, uint64_t usual);

/* A view of one of the pieces between any of the `separators`. It is empty only if all are. */
cc_bytes any_piece(cc_plan *plan, cc_bytes whole, const char *separators);
/* `whole`, with other bytes in place of `part`, which is a view into it and may be empty. */
cc_value *with_part_replaced(cc_plan *plan, cc_bytes whole, cc_bytes part, cc_bytes replacement);

#endif
