#include "engine/channel.h"

#include "target/command.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_SIZE = 65536 };

static container *container_of(const channel *open)
{
    return open->exchange->order.server->layout.box;
}

static bool is_datagram(const channel *open)
{
    return open->socket.type == SOCK_DGRAM;
}

static bool is_live(const channel *open)
{
    return !open->closed && open->exchange->outcome == OUTCOME_NONE;
}

static void record(const channel *open, const char *event, const void *data, size_t size)
{
    exchange_record(open->exchange, open->number, event, NULL, (cc_bytes){data, size});
}

static void free_if_closed(channel *open)
{
    if (!open->closed || open->in_callback)
        return;
    buffer_free(&open->input);
    buffer_free(&open->output);
    free(open);
}

static void drop_events(channel *open)
{
    event_free(open->readable);
    if (open->writable)
        event_free(open->writable);
    open->readable = open->writable = NULL;
}

void channel_close(cc_exchange *exchange, int number)
{
    channel *open = number >= 0 && number < CC_MAX_CHANNELS ? exchange->channels[number] : NULL;
    if (!open)
        return;
    exchange->channels[number] = NULL;
    drop_events(open);
    socket_return(container_of(open), &open->socket);
    if (open->control >= 0)
        close(open->control);
    open->closed = true;
    free_if_closed(open);
}

static cc_bytes unused_input(const channel *open)
{
    return (cc_bytes){(const uint8_t *)buffer_text(&open->input), open->input.size};
}

static void report_close(channel *open, cc_close_reason reason)
{
    static const char *const words[] = {"closed", "reset", "refused", "failed"};
    cc_exchange *exchange = open->exchange;
    record(open, words[reason], NULL, 0);
    channel_close(exchange, open->number);
    if (exchange->calls->on_close)
        CALL_DRIVER(exchange,
                    exchange->calls->on_close(exchange, open->number, reason, unused_input(open)));
    else
        exchange_give_up(exchange, OUTCOME_CLOSED, words[reason]);
}

static void on_ready(evutil_socket_t fd, short events, void *context);

static void watch_input(channel *open, int fd)
{
    if (open->readable)
        drop_events(open);
    open->readable =
        event_new(open->exchange->order.server->base, fd, EV_READ | EV_PERSIST, on_ready, open);
    if (fd >= 0)
        event_add(open->readable, NULL);
}

static void await_room(channel *open)
{
    if (!open->writable)
        open->writable = event_new(open->exchange->order.server->base, open->socket.fd, EV_WRITE,
                                   on_ready, open);
    event_add(open->writable, NULL);
}

/* A send that fails is no close yet: an answer that came before the reset is still to be read. */
static size_t send_now(channel *open, const void *data, size_t size)
{
    ssize_t sent = send(open->socket.fd, data, size, MSG_NOSIGNAL);
    if (sent >= 0 || errno == EAGAIN || errno == ENOBUFS)
        return sent > 0 ? (size_t)sent : 0;
    if (errno == EMSGSIZE)
        exchange_give_up(open->exchange, OUTCOME_INCONCLUSIVE, "the datagram is too large to send");
    else if (!open->error && errno != EPIPE)
        open->error = errno;
    event_active(open->readable, EV_READ, 0);
    return size;
}

static void flush(channel *open)
{
    if (open->output.size)
        buffer_drop_front(&open->output, send_now(open, open->output.data, open->output.size));
    if (open->output.size)
        await_room(open);
    else if (open->wants_half_close)
        shutdown(open->socket.fd, SHUT_WR);
}

static void report_open(channel *open)
{
    open->state = CHANNEL_OPEN;
    flush(open);
    if (open->exchange->calls->on_open)
        CALL_DRIVER(open->exchange, open->exchange->calls->on_open(open->exchange, open->number));
}

static void take_peer(channel *open)
{
    if (is_datagram(open)) {
        socket_address peer = {0};
        socklen_t size = sizeof peer;
        if (recvfrom(open->socket.fd, NULL, 0, MSG_PEEK, &peer.any, &size) < 0 ||
            connect(open->socket.fd, &peer.any, size) != 0)
            return;
    } else {
        int peer = accept4(open->socket.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (peer < 0)
            return;
        setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        watch_input(open, peer);
        close(open->socket.fd);
        open->socket.fd = peer;
    }
    record(open, "accepted", NULL, 0);
    report_open(open);
}

static size_t call_on_data(const channel *open, cc_bytes data)
{
    cc_exchange *exchange = open->exchange;
    volatile size_t used = 0;
    CALL_DRIVER(exchange, used = exchange->calls->on_data(exchange, open->number, data));
    return used;
}

/* Returns how much the driver used. */
static size_t offer(channel *open, const uint8_t *data, size_t size)
{
    size_t total = 0, used;
    do {
        cc_bytes rest = {data + total, size - total};
        used = call_on_data(open, rest);
        total += used < rest.size ? used : rest.size;
    } while (used && total < size && is_live(open) && !is_datagram(open));
    return is_datagram(open) ? size : total;
}

static void deliver(channel *open, const uint8_t *data, size_t size)
{
    record(open, "received", data, size);
    open->exchange->received_size += size;
    if (open->exchange->received_size > MAX_RECEIVED_SIZE) {
        exchange_give_up(open->exchange, OUTCOME_INCONCLUSIVE,
                         "the target sent more than the limit of 16 MiB");
        return;
    }
    open->sent_lately = false;
    if (open->input.size) {
        buffer_add(&open->input, data, size);
        buffer_drop_front(&open->input, offer(open, (uint8_t *)open->input.data, open->input.size));
    } else {
        size_t used = offer(open, data, size);
        if (used < size)
            buffer_add(&open->input, data + used, size - used);
    }
    /* A server with Nagle's algorithm on holds the rest of its answer until we acknowledge. */
    if (is_live(open) && !open->sent_lately && !is_datagram(open))
        setsockopt(open->socket.fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
}

static void read_input(channel *open, int fd)
{
    if (fd >= 0 && fd == open->control) {
        int status = 0;
        bool succeeded = command_read_status(fd, &status) && status == 0;
        report_close(open, succeeded ? CC_END_OF_STREAM : CC_COMMAND_FAILED);
        return;
    }
    uint8_t data[READ_SIZE];
    ssize_t size = fd < 0 ? 0 : recv(fd, data, sizeof data, 0);
    if (size > 0 || (size == 0 && fd >= 0 && is_datagram(open))) {
        deliver(open, data, (size_t)size);
        if (open->error && is_live(open) && is_datagram(open))
            event_active(open->readable, EV_READ, 0);
        return;
    }
    if (size < 0 && errno == EAGAIN && !open->error)
        return;
    /* A datagram socket reports an error ahead of the datagrams that came before it. */
    if (size < 0 && is_datagram(open) && !open->error) {
        open->error = errno;
        event_active(open->readable, EV_READ, 0);
        return;
    }
    int error = open->error || size == 0 ? open->error : errno;
    if (open->control >= 0)
        watch_input(open, open->control); /* its output has ended; its status follows */
    else
        report_close(open, error == ECONNREFUSED ? CC_REFUSED
                           : error               ? CC_RESET
                                                 : CC_END_OF_STREAM);
}

static void finish_connecting(channel *open)
{
    socklen_t size = sizeof open->error;
    if (!open->error)
        getsockopt(open->socket.fd, SOL_SOCKET, SO_ERROR, &open->error, &size);
    open->state = CHANNEL_OPEN;
    if (open->error)
        event_active(open->readable, EV_READ, 0);
    else
        report_open(open);
}

static void on_ready(evutil_socket_t fd, short events, void *context)
{
    channel *open = context;
    if (!is_live(open))
        return;
    open->in_callback = true;
    if (open->state == CHANNEL_LISTENING)
        take_peer(open);
    else if (open->state == CHANNEL_CONNECTING)
        finish_connecting(open);
    else if (events & EV_WRITE)
        flush(open);
    else
        read_input(open, fd);
    open->in_callback = false;
    free_if_closed(open);
}

channel *channel_add(cc_exchange *exchange, int number, channel_state state, lent_socket socket,
                     int error)
{
    channel_close(exchange, number);
    channel *added = exchange->channels[number] = allocate(sizeof *added);
    *added = (channel){.exchange = exchange,
                       .number = number,
                       .state = state,
                       .socket = socket,
                       .control = -1,
                       .error = error};
    watch_input(added, socket.fd);
    if (error)
        event_active(added->readable, EV_READ, 0);
    else if (state == CHANNEL_CONNECTING && exchange->calls->on_open)
        await_room(added);
    else if (state == CHANNEL_CONNECTING)
        added->state = CHANNEL_OPEN;
    return added;
}

static channel *writable_channel(cc_exchange *exchange, int number)
{
    channel *open = number >= 0 && number < CC_MAX_CHANNELS ? exchange->channels[number] : NULL;
    return open && open->socket.fd >= 0 && !open->wants_half_close ? open : NULL;
}

static void send_bytes(cc_exchange *exchange, int number, cc_bytes bytes)
{
    channel *open = writable_channel(exchange, number);
    if (!open)
        return;
    record(open, "sent", bytes.data, bytes.size);
    open->sent_lately = true;
    bool may_send = open->state != CHANNEL_LISTENING && open->output.size == 0;
    size_t sent = may_send ? send_now(open, bytes.data, bytes.size) : 0;
    if (sent == bytes.size || is_datagram(open))
        return;
    buffer_add(&open->output, bytes.data + sent, bytes.size - sent);
    if (may_send)
        await_room(open);
}

static void half_close(cc_exchange *exchange, int number)
{
    channel *open = writable_channel(exchange, number);
    if (!open || is_datagram(open))
        return;
    record(open, "half-closed", NULL, 0);
    open->wants_half_close = true;
    if (open->state != CHANNEL_LISTENING)
        await_room(open);
}

void channel_fill_host(cc_host *host)
{
    channel_fill_openers(host);
    host->send = send_bytes;
    host->half_close = half_close;
    host->close = channel_close;
}
