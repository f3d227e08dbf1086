/* Just enough of the master-file format (RFC 1035, 5.1) to tell where names stand.
 * It never judges a zone: that is the servers' job. */
#ifndef DNS_ZONE_H
#define DNS_ZONE_H

#include "name.h"

#include <string.h>

typedef enum { ITEM_OWNER, ITEM_TTL_OR_CLASS, ITEM_TYPE, ITEM_DATA } item_kind;

typedef struct {
    cc_bytes text;  /* with its quotation marks, if it has any */
    item_kind kind; /* a control word such as $ORIGIN counts as a type */
    cc_bytes type;  /* of its entry; empty before that is read */
} zone_item;

typedef struct {
    cc_bytes zone;
    size_t at;
    size_t open_parentheses;
    cc_bytes type;
    bool unbalanced; /* known at the end */
} zone_reader;

/* Starts from {.zone = text}. False at the end. */
bool zone_next(zone_reader *scan, zone_item *item);

/* Whether the word is in a list that ends with NULL, in any letter case. */
bool word_is_among(cc_bytes word, const char *const *words);

static inline bool word_is(cc_bytes word, const char *other)
{
    return same_but_for_case(word, text_bytes(other));
}

typedef struct {
    bool has_soa, has_signatures, has_nsec3, has_generic_data;
    bool reaches_out; /* by $INCLUDE or $GENERATE */
    /* Names a group of zones that a server is likely to load or refuse alike. Wrong guesses cost
     * only time. */
    const char *family;
} zone_traits;

zone_traits zone_traits_of(cc_bytes zone);

#endif
