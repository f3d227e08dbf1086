#include "engine/endpoint.h"

#include "base/memory.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_SIZE = 65536 };

static bool is_datagram(const endpoint *self)
{
    return self->conduit.transport == CC_DATAGRAM;
}

static void on_ready(evutil_socket_t fd, short events, void *context);

static void drop_events(endpoint *self)
{
    if (self->readable)
        event_free(self->readable);
    if (self->writable)
        event_free(self->writable);
    self->readable = self->writable = NULL;
}

static void watch_input(endpoint *self, int fd)
{
    drop_events(self);
    self->readable = event_new(self->porter->base, fd, EV_READ | EV_PERSIST, on_ready, self);
    if (fd >= 0)
        event_add(self->readable, NULL);
}

static void await_room(endpoint *self)
{
    if (!self->writable)
        self->writable = event_new(self->porter->base, self->socket.fd, EV_WRITE, on_ready, self);
    event_add(self->writable, NULL);
}

/* A send that fails is no close yet: an answer that came before the reset is still to be read. */
static size_t send_now(endpoint *self, const void *data, size_t size)
{
    ssize_t sent = send(self->socket.fd, data, size, MSG_NOSIGNAL);
    if (sent >= 0 || errno == EAGAIN || errno == ENOBUFS)
        return sent > 0 ? (size_t)sent : 0;
    if (errno == EMSGSIZE)
        self->conduit.user.events->on_trouble(self->conduit.user.context, OUTCOME_INCONCLUSIVE,
                                              "the datagram is too large to send");
    else if (!self->error && errno != EPIPE)
        self->error = errno;
    event_active(self->readable, EV_READ, 0);
    return size;
}

static void send_queued_datagrams(endpoint *self)
{
    for (size_t at = 0, size; at < self->output.size; at += sizeof size + size) {
        memcpy(&size, self->output.data + at, sizeof size);
        send_now(self, self->output.data + at + sizeof size, size);
    }
    buffer_free(&self->output);
}

static void flush(endpoint *self)
{
    if (is_datagram(self))
        send_queued_datagrams(self);
    if (self->output.size)
        buffer_drop_front(&self->output, send_now(self, self->output.data, self->output.size));
    if (self->output.size)
        await_room(self);
    else if (self->wants_half_close)
        shutdown(self->socket.fd, SHUT_WR);
}

static void report_open(endpoint *self)
{
    self->state = ENDPOINT_OPEN;
    flush(self);
    self->conduit.user.events->on_open(self->conduit.user.context);
}

static void take_peer(endpoint *self)
{
    if (is_datagram(self)) {
        socket_address peer = {0};
        socklen_t size = sizeof peer;
        if (recvfrom(self->socket.fd, NULL, 0, MSG_PEEK, &peer.any, &size) < 0 ||
            connect(self->socket.fd, &peer.any, size) != 0)
            return;
    } else {
        int peer = accept4(self->socket.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (peer < 0)
            return;
        setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        watch_input(self, peer);
        close(self->socket.fd);
        self->socket.fd = peer;
    }
    report_open(self);
}

static void deliver(endpoint *self, cc_bytes bytes)
{
    self->sent_lately = false;
    if (!self->conduit.user.events->on_data(self->conduit.user.context, bytes) || self->closed)
        return;
    /* A server with Nagle's algorithm on holds the rest of its answer until we acknowledge. */
    if (!self->sent_lately && !is_datagram(self))
        setsockopt(self->socket.fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
    if (self->error && is_datagram(self))
        event_active(self->readable, EV_READ, 0);
}

static void read_input(endpoint *self, int fd)
{
    const conduit_user *user = &self->conduit.user;
    if (fd >= 0 && fd == self->control) {
        int status = 0;
        bool succeeded = command_read_status(fd, &status) && status == 0;
        user->events->on_close(user->context, succeeded ? CC_END_OF_STREAM : CC_COMMAND_FAILED);
        return;
    }
    uint8_t data[READ_SIZE];
    ssize_t size = fd < 0 ? 0 : recv(fd, data, sizeof data, 0);
    if (size > 0 || (size == 0 && fd >= 0 && is_datagram(self))) {
        deliver(self, (cc_bytes){data, (size_t)size});
        return;
    }
    if (size < 0 && errno == EAGAIN && !self->error)
        return;
    /* A datagram socket reports an error ahead of the datagrams that came before it. */
    if (size < 0 && is_datagram(self) && !self->error) {
        self->error = errno;
        event_active(self->readable, EV_READ, 0);
        return;
    }
    int error = self->error || size == 0 ? self->error : errno;
    if (self->control >= 0)
        watch_input(self, self->control); /* its output has ended; its status follows */
    else
        user->events->on_close(user->context, error == ECONNREFUSED ? CC_REFUSED
                                              : error               ? CC_RESET
                                                                    : CC_END_OF_STREAM);
}

static void finish_connecting(endpoint *self)
{
    socklen_t size = sizeof self->error;
    if (!self->error)
        getsockopt(self->socket.fd, SOL_SOCKET, SO_ERROR, &self->error, &size);
    self->state = ENDPOINT_OPEN;
    if (self->error)
        event_active(self->readable, EV_READ, 0);
    else
        report_open(self);
}

static void free_if_closed(endpoint *self)
{
    if (!self->closed || self->in_event)
        return;
    buffer_free(&self->output);
    free(self->path);
    free(self);
}

static void on_ready(evutil_socket_t fd, short events, void *context)
{
    endpoint *self = context;
    self->in_event = true;
    if (self->state == ENDPOINT_LISTENING)
        take_peer(self);
    else if (self->state == ENDPOINT_CONNECTING)
        finish_connecting(self);
    else if (events & EV_WRITE)
        flush(self);
    else
        read_input(self, fd);
    self->in_event = false;
    free_if_closed(self);
}

static bool can_send(const endpoint *self)
{
    return self->state >= ENDPOINT_CONNECTING && self->socket.fd >= 0;
}

static void send_bytes(conduit *lower, cc_bytes bytes)
{
    endpoint *self = (endpoint *)lower;
    self->sent_lately = true;
    bool goes_now = can_send(self) && self->output.size == 0;
    size_t sent = goes_now ? send_now(self, bytes.data, bytes.size) : 0;
    if (is_datagram(self) ? self->state != ENDPOINT_WAITING : sent == bytes.size)
        return;
    if (is_datagram(self))
        buffer_add(&self->output, &bytes.size, sizeof bytes.size);
    buffer_add(&self->output, bytes.data + sent, bytes.size - sent);
    if (goes_now)
        await_room(self);
}

static void half_close(conduit *lower)
{
    endpoint *self = (endpoint *)lower;
    self->wants_half_close = true;
    if (can_send(self))
        await_room(self);
}

int endpoint_idle_descriptor(const conduit *lower)
{
    const endpoint *self = (const endpoint *)lower;
    return self->output.size || self->wants_half_close ? -1 : self->socket.fd;
}

static void close_endpoint(conduit *lower)
{
    endpoint *self = (endpoint *)lower;
    socket_claim_drop(self->porter, &self->claim);
    drop_events(self);
    socket_return(self->porter, &self->socket);
    if (self->control >= 0) {
        close(self->control);
        porter_forget(self->porter, self);
    }
    request_free(self->start);
    self->closed = true;
    free_if_closed(self);
}

endpoint *endpoint_new(porter *via, conduit_user user, cc_transport transport)
{
    static const conduit_calls calls = {send_bytes, half_close, close_endpoint};
    endpoint *self = allocate(sizeof *self);
    self->conduit = (conduit){&calls, transport, user};
    self->porter = via;
    self->socket.fd = self->control = -1;
    return self;
}

void endpoint_begin(endpoint *self, endpoint_state state, int error)
{
    bool awaited = state == ENDPOINT_CONNECTING && self->conduit.user.awaits_connect;
    self->state = state == ENDPOINT_CONNECTING && !awaited ? ENDPOINT_OPEN : state;
    self->error = error;
    watch_input(self, self->socket.fd);
    if (error) {
        event_active(self->readable, EV_READ, 0);
    } else if (state == ENDPOINT_LISTENING) {
        /* A datagram has nowhere to go until a peer has come. */
        buffer_resize(&self->output, is_datagram(self) ? 0 : self->output.size);
    } else {
        if (is_datagram(self))
            send_queued_datagrams(self);
        if (awaited || self->output.size || self->wants_half_close)
            await_room(self);
    }
}
