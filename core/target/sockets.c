#include "target/sockets.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SOCKETS_PER_REQUEST = 16 };

static size_t kind_of(int family, int type)
{
    return (family == AF_INET6 ? 2U : 0U) + (type == SOCK_DGRAM);
}

static message *sockets_request(int family, int type, size_t count)
{
    message *request = request_new(REQUEST_SOCKETS);
    message_add_number(request, family);
    message_add_number(request, type);
    message_add_number(request, (long)count);
    return request;
}

static message *request_for(const porter *via, const socket_claim *claim)
{
    /* A claim that listens takes no spare socket, so it must not add any. */
    size_t at_once = claim->listens ? 1 : via->box->target->concurrency;
    if (claim->family != AF_UNIX)
        return sockets_request(claim->family, claim->type,
                               at_once < SOCKETS_PER_REQUEST ? at_once : SOCKETS_PER_REQUEST);
    message *request = request_new(REQUEST_CONNECT);
    message_add_text(request, claim->path);
    return request;
}

static void discard(const lent_socket *socket)
{
    if (socket->anchor)
        event_free(socket->anchor);
    close(socket->fd);
}

static void keep_spare(porter *via, lent_socket socket)
{
    size_t kind = kind_of(socket.family, socket.type);
    if (via->spare[kind].count < MAX_SPARE_SOCKETS)
        via->spare[kind].sockets[via->spare[kind].count++] = socket;
    else
        discard(&socket);
}

void sockets_drop_spares(porter *via)
{
    for (size_t kind = 0; kind < SOCKET_KINDS; kind++)
        while (via->spare[kind].count)
            discard(&via->spare[kind].sockets[--via->spare[kind].count]);
}

static lent_socket socket_for(const porter *via, const socket_claim *claim, int fd)
{
    return (lent_socket){fd, claim->family, claim->type, via->generation, NULL};
}

static void unlink_claim(porter *via, socket_claim *claim)
{
    socket_claim **link = &via->first_claim, *before = NULL;
    for (; *link != claim; link = &before->next)
        before = *link;
    *link = claim->next;
    via->last_claim = claim->next ? via->last_claim : before;
    via->asked_for = via->asked_for == claim ? NULL : via->asked_for;
    claim->waiting = false;
}

static void grant(porter *via, socket_claim *claim, lent_socket socket, const failure *why)
{
    unlink_claim(via, claim);
    claim->grant(claim->context, socket, why);
}

static void on_reply(void *context, message *reply, const failure *why);

/* A claim that a granter makes is left to the loop here, so that the stack does not grow. */
static void grant_claims(porter *via)
{
    if (via->granting)
        return;
    via->granting = true;
    for (socket_claim *first; !via->asking && (first = via->first_claim);) {
        size_t kind = kind_of(first->family, first->type);
        if (first->family == AF_UNSPEC) {
            grant(via, first, socket_for(via, first, -1), NULL);
        } else if (first->family != AF_UNIX && !first->listens && via->spare[kind].count) {
            grant(via, first, via->spare[kind].sockets[--via->spare[kind].count], NULL);
        } else {
            via->asking = true;
            via->asked_for = first;
            porter_ask(via, request_for(via, first), on_reply, via);
        }
    }
    via->granting = false;
}

static bool has_socket(const message *reply, failure *why)
{
    return reply->descriptor_count > 0 || setup_failed(why, "too many open files");
}

/* If the claim was dropped meanwhile, the reply's sockets close with it. */
static void on_reply(void *context, message *reply, const failure *why)
{
    porter *via = context;
    socket_claim *claim = via->asked_for;
    failure none_came;
    if (!why && !has_socket(reply, &none_came))
        why = &none_came;
    for (size_t i = 0; claim && !why && claim->type == SOCK_STREAM && i < reply->descriptor_count;
         i++)
        setsockopt(reply->descriptors[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    while (claim && !why && reply->descriptor_count > 1)
        keep_spare(via, socket_for(via, claim, reply->descriptors[--reply->descriptor_count]));
    if (claim)
        grant(via, claim,
              socket_for(via, claim, why ? -1 : reply->descriptors[--reply->descriptor_count]),
              why);
    via->asking = false;
    grant_claims(via);
}

void socket_claim_add(porter *via, socket_claim *claim)
{
    claim->waiting = true;
    claim->next = NULL;
    *(via->first_claim ? &via->last_claim->next : &via->first_claim) = claim;
    via->last_claim = claim;
    grant_claims(via);
}

void socket_claim_drop(porter *via, socket_claim *claim)
{
    if (claim->waiting)
        unlink_claim(via, claim);
}

/* connect(2): connecting to AF_UNSPEC dissolves the association, and the socket can connect anew.
 * That saves making a socket and passing it over the link for every case. */
static bool dissolve(const lent_socket *lent)
{
    if (connect(lent->fd, &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr)) != 0)
        return false;
    char stale;
    return lent->type == SOCK_STREAM || (recv(lent->fd, &stale, 1, 0) < 0 && errno == EAGAIN);
}

/* One that was on its way while the socket was dissolved would wake the loop again and again. */
static void drop_late_datagram(evutil_socket_t fd, short events, void *context)
{
    (void)events;
    const porter *via = context;
    for (size_t kind = 0; kind < SOCKET_KINDS; kind++)
        for (size_t i = 0; i < via->spare[kind].count; i++)
            if (via->spare[kind].sockets[i].fd == fd)
                recv(fd, &(char){0}, 1, 0);
}

/* The loop tells the kernel only of a descriptor's first and last event, so one that stays saves
 * two system calls a case. A stream cannot have one: it counts as readable while unconnected. */
static lent_socket anchored(porter *via, lent_socket socket)
{
    if (socket.type == SOCK_DGRAM && !socket.anchor) {
        socket.anchor =
            event_new(via->base, socket.fd, EV_READ | EV_PERSIST, drop_late_datagram, via);
        event_add(socket.anchor, NULL);
    }
    return socket;
}

void socket_return(porter *via, lent_socket *lent)
{
    if (lent->fd < 0)
        return;
    if (lent->family != AF_UNIX && dissolve(lent) && lent->generation == via->generation)
        keep_spare(via, anchored(via, *lent));
    else
        discard(lent);
    lent->fd = -1;
}

bool sockets_try(container *box, failure *why)
{
    message *request = sockets_request(AF_INET, SOCK_STREAM, 1), reply = {0};
    bool passed = container_ask(box, request, &reply, why) && has_socket(&reply, why);
    request_free(request);
    message_free(&reply);
    return passed;
}

void sockets_ask_for_none(porter *via, errand_taker take, void *context)
{
    porter_ask(via, sockets_request(AF_INET, SOCK_STREAM, 0), take, context);
}

bool socket_bind(lent_socket *socket, const socket_address *address)
{
    socket->generation = 0;
    if (address->v4.sin_port)
        setsockopt(socket->fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    return bind(socket->fd, &address->any, address_size(address)) == 0;
}
