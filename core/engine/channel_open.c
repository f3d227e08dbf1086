#include "engine/channel.h"

#include "engine/values.h"
#include "target/command.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const layout *layout_of(const cc_exchange *exchange)
{
    return &exchange->order.server->layout;
}

static bool may_open(cc_exchange *exchange, int number, bool described, const char *name)
{
    if (number < 0 || number >= CC_MAX_CHANNELS) {
        exchange_give_up(exchange, OUTCOME_ERROR, "the driver used a channel number out of range");
    } else if (!described) {
        char *reason = format_text("the target's description has no role or command \"%s\"", name);
        exchange_give_up(exchange, OUTCOME_UNSUPPORTED, reason);
        free(reason);
    }
    return exchange->outcome == OUTCOME_NONE;
}

static void fail_locally(cc_exchange *exchange, lent_socket *socket)
{
    exchange_give_up(exchange, OUTCOME_ERROR, strerror(errno));
    socket_return(layout_of(exchange)->box, socket);
}

static bool borrow(cc_exchange *exchange, const role *wanted, cc_transport transport,
                   lent_socket *socket)
{
    failure why;
    if (socket_borrow(layout_of(exchange)->box, wanted->address.any.sa_family,
                      transport == CC_DATAGRAM ? SOCK_DGRAM : SOCK_STREAM, socket, &why))
        return true;
    exchange_give_up(exchange, OUTCOME_ERROR, why.message);
    return false;
}

/* The bond would outlast the case, so such a socket is not used again. */
static bool bind_to(lent_socket *socket, const socket_address *address)
{
    socket->generation = 0;
    if (address->v4.sin_port)
        setsockopt(socket->fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    return bind(socket->fd, &address->any, address_size(address)) == 0;
}

static void record_opening(cc_exchange *exchange, int number, const char *event, const char *name,
                           cc_transport transport, const socket_address *address)
{
    if (!exchange->transcript)
        return;
    size_t before = json_array_size(exchange->transcript);
    exchange_record(exchange, number, event, name, (cc_bytes){0});
    json_t *entry = json_array_get(exchange->transcript, before);
    json_object_set_new(entry, "transport",
                        json_string(transport == CC_DATAGRAM ? "datagram" : "stream"));
    if (!address)
        return;
    char text[INET6_ADDRSTRLEN];
    int family = address->any.sa_family;
    inet_ntop(family,
              family == AF_INET6 ? (const void *)&address->v6.sin6_addr : &address->v4.sin_addr,
              text, sizeof text);
    json_object_set_new(entry, "address", json_string(text));
    json_object_set_new(entry, "port", json_integer(ntohs(address->v4.sin_port)));
}

static void connect_by_path(cc_exchange *exchange, int number, const role *wanted)
{
    failure why;
    char *path = layout_render(layout_of(exchange), wanted->path, exchange->order.site, &why);
    if (!path) {
        exchange_give_up(exchange, OUTCOME_ERROR, why.message);
        return;
    }
    lent_socket socket = {.fd = -1};
    bool connected = socket_connect_path(layout_of(exchange)->box, path, &socket, &why);
    free(path);
    record_opening(exchange, number, "connect", wanted->name, CC_STREAM, NULL);
    channel_add(exchange, number, CHANNEL_CONNECTING, socket, connected ? 0 : ECONNREFUSED);
}

static void join_dialogue(cc_exchange *exchange, int number, const char *name, int dialogue)
{
    if (!may_open(exchange, number, true, name))
        return;
    exchange->in_dialogue = true;
    if (recv(dialogue, &(char){0}, 1, MSG_PEEK) > 0) {
        exchange_give_up(exchange, OUTCOME_CLOSED, "the process printed something unasked");
        return;
    }
    lent_socket socket = {fcntl(dialogue, F_DUPFD_CLOEXEC, 0), AF_UNIX, SOCK_STREAM, 0};
    if (socket.fd < 0) {
        fail_locally(exchange, &socket);
        return;
    }
    record_opening(exchange, number, "connect", name, CC_STREAM, NULL);
    channel_add(exchange, number, CHANNEL_CONNECTING, socket, 0);
}

static void connect_to_role(cc_exchange *exchange, int number, const char *name,
                            cc_transport transport)
{
    int dialogue = server_dialogue(exchange->order.server, name);
    if (dialogue >= 0) {
        join_dialogue(exchange, number, name, dialogue);
        return;
    }
    const role *wanted = target_role(layout_of(exchange)->box->target, name);
    if (!may_open(exchange, number, wanted != NULL, name) || !wanted)
        return;
    if (wanted->path) {
        connect_by_path(exchange, number, wanted);
        return;
    }
    lent_socket socket;
    if (!borrow(exchange, wanted, transport, &socket))
        return;
    socket_address address = layout_address(layout_of(exchange), wanted, exchange->order.site);
    record_opening(exchange, number, "connect", name, transport, &address);
    bool begun =
        (wanted->source.any.sa_family == AF_UNSPEC || bind_to(&socket, &wanted->source)) &&
        (connect(socket.fd, &address.any, address_size(&address)) == 0 || errno == EINPROGRESS);
    if (begun || errno == ECONNREFUSED)
        channel_add(exchange, number, CHANNEL_CONNECTING, socket, begun ? 0 : ECONNREFUSED);
    else
        fail_locally(exchange, &socket);
}

static uint16_t listen_at_role(cc_exchange *exchange, int number, const char *name,
                               cc_transport transport)
{
    const role *wanted = target_role(layout_of(exchange)->box->target, name);
    lent_socket socket;
    if (!may_open(exchange, number, wanted && !wanted->path, name) || !wanted ||
        !borrow(exchange, wanted, transport, &socket))
        return 0;
    socket_address address = layout_address(layout_of(exchange), wanted, exchange->order.site);
    socklen_t size = sizeof address;
    if (!bind_to(&socket, &address) || (transport == CC_STREAM && listen(socket.fd, 1) != 0) ||
        getsockname(socket.fd, &address.any, &size) != 0) {
        fail_locally(exchange, &socket);
        return 0;
    }
    record_opening(exchange, number, "listen", name, transport, &address);
    channel_add(exchange, number, CHANNEL_LISTENING, socket, 0);
    return ntohs(address.v4.sin_port);
}

static void start_command(cc_exchange *exchange, int number, const char *name,
                          const json_t *arguments, const json_t *values)
{
    failure why;
    int ends[2];
    if (!template_value_is_safe(values, &why)) {
        exchange_give_up(exchange, OUTCOME_INCONCLUSIVE, why.message);
        return;
    }
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        exchange_give_up(exchange, OUTCOME_ERROR, strerror(errno));
        return;
    }
    const layout *place = layout_of(exchange);
    template_scope site_scope = {exchange->order.site->values, &place->scope};
    command wanted = {arguments, NULL,    &(template_scope){values, &site_scope}, place->folder,
                      ends[1],   ends[1], exchange->order.server->command_errors};
    int control = command_start(place->box, &wanted, &why);
    close(ends[1]);
    if (control < 0) {
        close(ends[0]);
        exchange_give_up(exchange, OUTCOME_ERROR, why.message);
        return;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    record_opening(exchange, number, "run", name, CC_STREAM, NULL);
    lent_socket socket = {ends[0], AF_UNIX, SOCK_STREAM, 0};
    channel_add(exchange, number, CHANNEL_OPEN, socket, 0)->control = control;
}

static void run_command(cc_exchange *exchange, int number, const char *name, cc_value *values)
{
    const json_t *description = layout_of(exchange)->box->target->description;
    const json_t *arguments = json_object_get(json_object_get(description, "commands"), name);
    if (may_open(exchange, number, arguments != NULL, name))
        start_command(exchange, number, name, arguments, as_json(values));
    json_decref(as_json(values));
}

void channel_fill_openers(cc_host *host)
{
    host->connect = connect_to_role;
    host->listen = listen_at_role;
    host->run = run_command;
}
