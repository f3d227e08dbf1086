/* A case's keys, turned into an UPDATE. */
#ifndef BGP_ANNOUNCEMENT_H
#define BGP_ANNOUNCEMENT_H

#include "message.h"
#include "source.h"

/* What an UPDATE has where the case does not say. */
typedef struct {
    node speaker;
    terms agreed;
    uint32_t first_as;
    prefix route;
} usual_update;

void put_update(writer *out, source in, usual_update usual);
/* Whether `nlri` or `withdrawn` has an IPv6 prefix. */
bool names_ipv6(source in);

#endif
