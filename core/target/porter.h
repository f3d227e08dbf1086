/* An event loop's way to a container. Whatever waits on the container, a request to its agent or
 * its revival, is an errand that the porter runs on a thread of its own, so the loop never waits.
 * Errands run, and come back, in the order given. */
#ifndef TARGET_PORTER_H
#define TARGET_PORTER_H

#include "target/container.h"

#include <event2/event.h>

enum { SOCKET_KINDS = 4, MAX_SPARE_SOCKETS = 256 };

typedef struct {
    int fd;
    int family, type;
    unsigned generation;  /* the porter's, or 0 if the socket cannot be used again */
    struct event *anchor; /* for sockets.c; or NULL */
} lent_socket;

typedef struct {
    container *box; /* the loop may read its description, and its scratch folder unless `lost` */
    struct event_base *base;
    bool lost;           /* the container is gone, until it is revived */
    unsigned generation; /* changes when it is lost; never 0 */
    struct errands *errands;

    /* For sockets.c. */
    struct {
        lent_socket sockets[MAX_SPARE_SOCKETS];
        size_t count;
    } spare[SOCKET_KINDS];
    struct socket_claim *first_claim, *last_claim, *asked_for;
    bool asking, granting;
} porter;

/* Called from the event loop. `why` is NULL if all went well; `reply` is then the last request's.
 */
typedef void (*errand_taker)(void *context, message *reply, const failure *why);

/* For a container that has started. It is the porter's alone until porter_stop(). */
MUST_CHECK porter *porter_new(container *box, struct event_base *base, failure *why);
/* Cuts the errand in hand short, and runs no more. */
void porter_stop(porter *self);
/* Leaves the container to its owner. */
void porter_free(porter *self);

/* These take the requests over. `take` may be NULL. */
void porter_ask(porter *self, message *request, errand_taker take, void *context);
/* It stops at the first that fails. */
void porter_ask_all(porter *self, list requests, errand_taker take, void *context);
/* Only while it is `lost`. If a revival is under way, this waits for it, and `lost` tells. */
void porter_revive(porter *self, errand_taker take, void *context);
/* Errands that were given with this context still run, but are not reported. */
void porter_forget(porter *self, const void *context);

#endif
