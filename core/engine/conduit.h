/* The joint between the layers of a channel:
 *
 *     channel (delivery to the driver)  <->  [filter]  <->  endpoint (a socket, a peer, a command)
 *
 * An endpoint is a conduit, and the channel is its user. A filter, such as TLS, is a conduit to the
 * layer above and the user of the one below, so neither need know of it. */
#ifndef ENGINE_CONDUIT_H
#define ENGINE_CONDUIT_H

#include "case/outcome.h"

#include <cornercase/driver.h>

typedef struct conduit conduit;

/* Downwards. Each may be called from inside one of the user's events. */
typedef struct {
    void (*send)(conduit *self, cc_bytes bytes); /* queues what cannot go at once */
    void (*half_close)(conduit *self);           /* after what is queued */
    void (*close)(conduit *self);                /* frees it; no event follows */
} conduit_calls;

/* Upwards. The first three come only from the event loop. */
typedef struct {
    void (*on_open)(void *context);
    bool (*on_data)(void *context, cc_bytes bytes);          /* returns whether more is awaited */
    void (*on_close)(void *context, cc_close_reason reason); /* the user must then close it */
    /* Our side cannot go on. This one may also come from inside a call, and must close nothing. */
    void (*on_trouble)(void *context, outcome kind, const char *reason);
} conduit_events;

typedef struct {
    const conduit_events *events;
    void *context;
    bool awaits_connect; /* if not, a connection that we dial gets no on_open, which saves a wait */
} conduit_user;

struct conduit {
    const conduit_calls *calls;
    cc_transport transport;
    conduit_user user; /* a filter that steps in puts itself here */
};

#endif
