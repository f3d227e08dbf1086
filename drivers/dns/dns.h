/* What the parts of the DNS driver share. */
#ifndef DNS_DNS_H
#define DNS_DNS_H

#include "query.h"
#include "rename.h"
#include "zone.h"

typedef struct {
    cc_bytes origin; /* as written, and as the decoder would give it */
    zone_traits zone;
    renaming renaming;
    query *queries;
    size_t query_count;
} dns_case;

#endif
