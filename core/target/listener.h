/* A stream socket at which a running server reaches us, with the connections that it keeps open.
 * It lasts as long as the server, and one case at a time holds it. */
#ifndef TARGET_LISTENER_H
#define TARGET_LISTENER_H

#include "target/sockets.h"

typedef struct listener listener;

typedef struct {
    /* A connection has bytes to read. The descriptor is on loan, and closed after the call. */
    void (*on_peer)(void *context, int fd);
    void (*on_trouble)(void *context, const char *reason);
    void *context;
    bool greets; /* on_peer comes as soon as there is a connection */
} listener_holder;

/* Finds the one for this address in the list, or adds it. NULL if another case holds it. */
listener *listener_hold(list *listeners, porter *via, const socket_address *address,
                        listener_holder holder);
/* Keeps a copy of a connection, until it has bytes again. */
void listener_keep(listener *self, int fd);
void listener_release(listener *self);
void listener_free(void *done);

#endif
