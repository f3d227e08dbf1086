#include "mutating.h"

const cc_value *any_element(cc_plan *plan, const cc_value *array)
{
    return host->element(array, host->random(plan, host->length(array)));
}

cc_value *array_at(cc_value *object, const char *key)
{
    if (host->kind(host->member(object, key)) != CC_ARRAY)
        host->set(object, key, host->new_array());
    return editable(host->member(object, key));
}

void insert_anywhere(cc_plan *plan, cc_value *array, cc_value *element)
{
    host->splice(array, host->random(plan, host->length(array) + 1), 0, element);
}

uint64_t edge_number(cc_plan *plan, unsigned bits, uint64_t usual)
{
    uint64_t most = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    const uint64_t edges[] = {0, 1, usual - 1, usual + 1, most / 2, most / 2 + 1, most - 1, most};
    return PICK(plan, edges) & most;
}

cc_bytes any_piece(cc_plan *plan, cc_bytes whole, const char *separators)
{
    cc_bytes chosen = first_bytes(whole, 0);
    size_t seen = 0;
    for (cc_bytes rest = whole; rest.size;) {
        cc_bytes piece = first_bytes(rest, span_until(rest, separators));
        if (piece.size && one_in(plan, ++seen))
            chosen = piece;
        rest = rest_from(rest, piece.size + 1);
    }
    return chosen;
}

cc_value *with_part_replaced(cc_plan *plan, cc_bytes whole, cc_bytes part, cc_bytes replacement)
{
    size_t start = (size_t)(part.data - whole.data);
    const cc_bytes parts[] = {first_bytes(whole, start), replacement,
                              rest_from(whole, start + part.size)};
    return host->new_bytes(host->join(plan, parts, COUNT(parts)));
}
