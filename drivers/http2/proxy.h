/* A proxy that takes HTTP/2 has http-stream's upstream behind it. This joins the two. */
#ifndef HTTP2_PROXY_H
#define HTTP2_PROXY_H

#include "../http-stream/upstream.h"
#include "connection.h"

/* What the application, or a proxy's upstream, got. */
typedef struct arrival {
    deed taken;
    const stream *from; /* NULL if the client never had its reply */
} arrival;

typedef struct arrivals {
    arrival *items; /* on the heap */
    size_t count;
} arrivals;

void plan_for_upstream(cc_plan *making, const cc_value *test_case, const connection *rehearsed,
                       plan *out);
/* `behind` is NULL for an origin. Returns why they cannot be told, or NULL. */
const char *list_arrivals(const connection *link, upstream *behind, arrivals *out);

#endif
