/* The lowest layer of a channel: a descriptor on the event loop. It knows of no driver.
 * endpoint.c moves its bytes, and endpoint_open.c gets it from the target's container. */
#ifndef ENGINE_ENDPOINT_H
#define ENGINE_ENDPOINT_H

#include "base/buffer.h"
#include "engine/conduit.h"
#include "target/command.h"
#include "target/sockets.h"

/* Each gives a conduit at once, which takes sends while its descriptor is still on the way. They
 * open in the order of the calls. */
/* A `source` of no family leaves our own address to the kernel. */
conduit *endpoint_dial(porter *via, conduit_user user, cc_transport transport,
                       const socket_address *address, const socket_address *source);
conduit *endpoint_dial_path(porter *via, conduit_user user, const char *path);
/* Becomes the first peer that arrives. */
conduit *endpoint_listen(porter *via, conduit_user user, cc_transport transport,
                         const socket_address *address);
/* The command's standard input and output, which `wanted` leaves unset. */
conduit *endpoint_run(porter *via, conduit_user user, const command *wanted);
/* A copy of a connected descriptor. */
conduit *endpoint_share(porter *via, conduit_user user, int fd);

/* Its descriptor, on loan, if nothing is waiting to be sent on it; else -1. */
int endpoint_idle_descriptor(const conduit *lower);

/* The rest is between the two files. */
typedef enum {
    ENDPOINT_WAITING, /* for its descriptor */
    ENDPOINT_LISTENING,
    ENDPOINT_CONNECTING,
    ENDPOINT_OPEN
} endpoint_state;

typedef struct {
    conduit conduit;
    porter *porter;
    endpoint_state state;
    lent_socket socket;
    int control; /* a command's; else -1 */
    struct event *readable, *writable;
    buffer output; /* of a datagram socket: each one's size, then its bytes */
    int error;     /* one that a send or connect took from the socket */
    bool wants_half_close;
    bool sent_lately;
    bool in_event, closed; /* one that is closed in its own event is freed after it */

    /* What it is to become. */
    socket_claim claim;
    socket_address address, source;
    char *path;
    message *start; /* of a command */
} endpoint;

endpoint *endpoint_new(porter *via, conduit_user user, cc_transport transport);
/* Its socket is in place. With an `error`, it closes at once. */
void endpoint_begin(endpoint *self, endpoint_state state, int error);

#endif
