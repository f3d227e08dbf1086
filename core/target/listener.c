#include "target/listener.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Past this, a server's further connections are closed at once. */
enum { MAX_IDLE_PEERS = 64 };

struct listener {
    porter *porter;
    socket_address address;
    socket_claim claim;
    struct event *arrivals; /* NULL until it listens */
    list idle;              /* a read event for each connection */
    listener_holder holder; /* zeroed between cases */
};

static void close_watched(void *watched)
{
    int fd = event_get_fd(watched);
    event_free(watched);
    close(fd);
}

static void hand_over(listener *self, size_t index, bool is_wanted)
{
    void *watched = self->idle.items[index];
    self->idle.items[index] = self->idle.items[--self->idle.count];
    if (is_wanted && self->holder.on_peer)
        self->holder.on_peer(self->holder.context, event_get_fd(watched));
    close_watched(watched);
}

static void hand_over_to_greeter(listener *self)
{
    while (self->holder.greets && self->idle.count)
        hand_over(self, 0, true);
}

/* Bytes that come between cases are nobody's, so their connection is closed. */
static void on_readable(evutil_socket_t fd, short events, void *context)
{
    (void)events;
    listener *self = context;
    ssize_t size = recv(fd, &(char){0}, 1, MSG_PEEK);
    if (size < 0 && errno == EAGAIN)
        return;
    size_t i = 0;
    while (event_get_fd(self->idle.items[i]) != fd)
        i++;
    hand_over(self, i, size > 0);
}

static void add_idle(listener *self, int fd)
{
    if (fd < 0)
        return;
    if (self->idle.count == MAX_IDLE_PEERS) {
        close(fd);
        return;
    }
    struct event *watched =
        event_new(self->porter->base, fd, EV_READ | EV_PERSIST, on_readable, self);
    event_add(watched, NULL);
    list_add(&self->idle, watched);
}

static void on_arrival(evutil_socket_t fd, short events, void *context)
{
    (void)events;
    int peer = accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (peer >= 0)
        setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    add_idle(context, peer);
    hand_over_to_greeter(context);
}

static void start_listening(void *context, lent_socket socket, const failure *why)
{
    listener *self = context;
    if (!why && socket_bind(&socket, &self->address) && listen(socket.fd, MAX_IDLE_PEERS) == 0) {
        self->arrivals =
            event_new(self->porter->base, socket.fd, EV_READ | EV_PERSIST, on_arrival, self);
        event_add(self->arrivals, NULL);
        return;
    }
    if (self->holder.on_trouble)
        self->holder.on_trouble(self->holder.context, why ? why->message : strerror(errno));
    if (!why)
        socket_return(self->porter, &socket);
}

static listener *listener_at(list *listeners, porter *via, const socket_address *address)
{
    for (size_t i = 0; i < listeners->count; i++) {
        listener *known = listeners->items[i];
        if (memcmp(&known->address.any, &address->any, address_size(address)) == 0)
            return known;
    }
    listener *added = allocate(sizeof *added);
    *added = (listener){.porter = via, .address = *address};
    list_add(listeners, added);
    return added;
}

listener *listener_hold(list *listeners, porter *via, const socket_address *address,
                        listener_holder holder)
{
    listener *self = listener_at(listeners, via, address);
    if (self->holder.on_peer)
        return NULL;
    self->holder = holder;
    /* Claims are granted in order, so it listens before the case can connect. */
    if (!self->arrivals && !self->claim.waiting) {
        self->claim = (socket_claim){.family = address->any.sa_family,
                                     .type = SOCK_STREAM,
                                     .listens = true,
                                     .grant = start_listening,
                                     .context = self};
        socket_claim_add(via, &self->claim);
    }
    hand_over_to_greeter(self);
    return self;
}

void listener_keep(listener *self, int fd)
{
    add_idle(self, fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

void listener_release(listener *self)
{
    self->holder = (listener_holder){0};
}

void listener_free(void *done)
{
    listener *self = done;
    socket_claim_drop(self->porter, &self->claim);
    if (self->arrivals)
        close_watched(self->arrivals);
    list_free(&self->idle, close_watched);
    free(self);
}
