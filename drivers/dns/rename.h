/* Keeps cases apart on one server, by giving each a private label at the top of its origin.
 *
 * A name's *pivot* is its highest label of three or more characters. Where a name has the origin's
 * pivot, and the same labels above it, the pivot's first three letters are replaced. So lengths,
 * letter case, compression and the order within the zone stay as written. */
#ifndef DNS_RENAME_H
#define DNS_RENAME_H

#include "name.h"

struct query;

enum { RENAMED_LETTERS = 3 };

typedef struct {
    uint8_t written[MAX_LABEL_SIZE], renamed[MAX_LABEL_SIZE]; /* in lower case */
    size_t size;                                              /* 0 if the case runs as written */
} renaming;

typedef struct {
    cc_bytes origin; /* as text, with its last dot */
    cc_bytes zone;
} zone_setup;

/* What a zone's names say about renaming it. */
typedef struct {
    bool unsafe;
    bool lifts_labels;  /* a DNAME can make a lower label the pivot */
    bool looks_private; /* some label, at any depth */
    bool *ends_renamed; /* for each octet of the zone: a name to rename ends with it */
} zone_names;

/* `marks` is zeroed room for `ends_renamed`. */
zone_names zone_names_of(const zone_setup *setup, bool *marks);

/* Renames the set-up and the queries, if the engine allows it and it cannot change an answer. */
renaming rename_case(cc_plan *plan, zone_setup *setup, zone_names names, struct query *queries,
                     size_t query_count);

/* Maps back a name of a reply, and keeps its letter case. */
void rename_back(const renaming *used, uint8_t *name);

#endif
