/* Non-blocking sockets that live in a container's network. */
#ifndef TARGET_SOCKETS_H
#define TARGET_SOCKETS_H

#include "target/porter.h"

/* With a `why`, there is no socket. */
typedef void (*socket_granter)(void *context, lent_socket socket, const failure *why);

/* Claims are granted in the order made: at once if a socket is spare, or else from the event loop.
 */
typedef struct socket_claim {
    int family; /* AF_UNSPEC claims no socket, only a place in that order */
    int type;
    const char *path; /* with AF_UNIX: the socket comes connected to it */
    bool listens;     /* Linux lets no socket listen that has tried to connect, so it is new */
    socket_granter grant;
    void *context;
    bool waiting;
    struct socket_claim *next;
} socket_claim;

/* The claim must live until it is granted or dropped. */
void socket_claim_add(porter *via, socket_claim *claim);
/* Does nothing to one that is not waiting. */
void socket_claim_drop(porter *via, socket_claim *claim);
/* The bond would outlast the case, so such a socket is not used again. */
bool socket_bind(lent_socket *socket, const socket_address *address);
/* A connection is reset, which leaves no port in TIME_WAIT. */
void socket_return(porter *via, lent_socket *lent);

/* For the porter. */
void sockets_drop_spares(porter *via);

/* An errand that only shows whether the container still answers. */
void sockets_ask_for_none(porter *via, errand_taker take, void *context);
/* Whether a container without a porter can pass a socket out. It blocks. */
MUST_CHECK bool sockets_try(container *box, failure *why);

#endif
