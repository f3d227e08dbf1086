/* What a router has told one peer. It tells repeats from news, and is what the peer now holds. */
#ifndef BGP_ADJ_RIB_H
#define BGP_ADJ_RIB_H

#include "message.h"

enum { MAX_TOLD_PREFIXES = 1024 };

typedef struct {
    prefix route;
    uint64_t digest; /* of its attributes; 0 once withdrawn */
} told_route;

/* Starts zeroed. */
typedef struct {
    told_route *routes;
    size_t count;
    uint64_t last_other; /* the digest of the last UPDATE with no prefix to be read */
    bool overflowed;
    writer observed; /* the body of the last UPDATE that announced the observed prefix */
} adj_rib;

/* Takes in an UPDATE's body. False for one that repeats, or has only the driver's own routes. */
bool brings_news(adj_rib *told, cc_bytes body, prefix observed);
bool holds(const adj_rib *told, prefix route);
void adj_rib_clear(adj_rib *told);

#endif
