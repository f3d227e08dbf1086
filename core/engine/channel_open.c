#include "engine/channel.h"

#include "engine/endpoint.h"
#include "engine/values.h"
#include "target/listener.h"
#include "target/ports.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/socket.h>

static porter *porter_of(const cc_exchange *exchange)
{
    return exchange->order.server->porter;
}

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

static void connect_by_path(cc_exchange *exchange, int number, const server *to, const site *at,
                            const role *wanted)
{
    failure why;
    char *path = layout_render(&to->layout, wanted->path, at, &why);
    if (!path) {
        exchange_give_up(exchange, OUTCOME_ERROR, why.message);
        return;
    }
    record_opening(exchange, number, "connect", wanted->name, CC_STREAM, NULL);
    channel *added = channel_add(exchange, number);
    added->lower = endpoint_dial_path(to->porter, channel_as_user(added), path);
    free(path);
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
    record_opening(exchange, number, "connect", name, CC_STREAM, NULL);
    channel *added = channel_add(exchange, number);
    added->lower = endpoint_share(porter_of(exchange), channel_as_user(added), dialogue);
}

static void dial(cc_exchange *exchange, int number, const server *to, const site *at,
                 const char *name, cc_transport transport)
{
    const role *wanted = target_role(to->layout.box->target, name);
    if (!may_open(exchange, number, wanted != NULL, name) || !wanted)
        return;
    if (wanted->path) {
        connect_by_path(exchange, number, to, at, wanted);
        return;
    }
    socket_address address = layout_address(&to->layout, wanted, at);
    record_opening(exchange, number, "connect", name, transport, &address);
    channel *added = channel_add(exchange, number);
    added->lower =
        endpoint_dial(to->porter, channel_as_user(added), transport, &address, &wanted->source);
}

static void connect_to_role(cc_exchange *exchange, int number, const char *name,
                            cc_transport transport)
{
    int dialogue = server_dialogue(exchange->order.server, name);
    if (dialogue >= 0)
        join_dialogue(exchange, number, name, dialogue);
    else
        dial(exchange, number, exchange->order.server, exchange->order.site, name, transport);
}

static bool connect_next(cc_exchange *exchange, int number, const char *name)
{
    const server *onward = exchange->order.onward;
    if (onward)
        dial(exchange, number, onward, onward->layout.sites, name, CC_STREAM);
    return onward != NULL;
}

static uint16_t listen_at_role(cc_exchange *exchange, int number, const char *name,
                               cc_transport transport)
{
    const role *wanted = target_role(layout_of(exchange)->box->target, name);
    if (!may_open(exchange, number, wanted && !wanted->path, name) || !wanted)
        return 0;
    socket_address address = layout_address(layout_of(exchange), wanted, exchange->order.site);
    /* The driver needs the port now, and the socket may be yet to come. */
    if (!address.v4.sin_port)
        address.v4.sin_port = htons(port_take_for_driver(layout_of(exchange)->box));
    record_opening(exchange, number, "listen", name, transport, &address);
    channel *added = channel_add(exchange, number);
    added->listens = true;
    added->lower =
        endpoint_listen(porter_of(exchange), channel_as_user(added), transport, &address);
    return exchange->outcome == OUTCOME_NONE ? ntohs(address.v4.sin_port) : 0;
}

static void take_peer(void *context, int fd)
{
    cc_exchange *exchange = context;
    int number = exchange->served.first;
    while (number < exchange->served.end && exchange->channels[number])
        number++;
    if (number == exchange->served.end)
        exchange_give_up(exchange, OUTCOME_INCONCLUSIVE,
                         "the target used more connections at once than the driver has channels");
    if (exchange->outcome != OUTCOME_NONE)
        return;
    channel *added = channel_add(exchange, number);
    added->is_served = true;
    exchange_record(exchange, number, "accepted", NULL, (cc_bytes){0});
    added->lower = endpoint_share(porter_of(exchange), channel_as_user(added), fd);
}

static void fail_to_serve(void *context, const char *reason)
{
    exchange_give_up(context, OUTCOME_ERROR, reason);
}

static cc_serving hold_role(cc_exchange *exchange, const char *name, int first, int count,
                            bool greets)
{
    const target *described = layout_of(exchange)->box->target;
    const role *wanted = described->kind == TARGET_STAND_IN ? NULL : target_role(described, name);
    if (!wanted || wanted->path || !may_open(exchange, first, true, name) ||
        !may_open(exchange, first + count - 1, true, name))
        return CC_NO_ROLE;
    socket_address address = layout_address(layout_of(exchange), wanted, exchange->order.site);
    channel_stop_serving(exchange);
    exchange->served.first = first;
    exchange->served.end = first + count;
    exchange->served.listener =
        listener_hold(&exchange->order.server->listeners, porter_of(exchange), &address,
                      (listener_holder){take_peer, fail_to_serve, exchange, greets});
    return exchange->served.listener ? CC_SERVING : CC_TAKEN;
}

static cc_serving serve(cc_exchange *exchange, const char *name, int first, int count)
{
    return hold_role(exchange, name, first, count, false);
}

static cc_serving serve_greeting(cc_exchange *exchange, const char *name, int first, int count)
{
    return hold_role(exchange, name, first, count, true);
}

void channel_stop_serving(cc_exchange *exchange)
{
    if (!exchange->served.listener)
        return;
    for (int number = exchange->served.first; number < exchange->served.end; number++) {
        const channel *open = exchange->channels[number];
        if (open && open->is_served) {
            listener_keep(exchange->served.listener, endpoint_idle_descriptor(open->lower));
            channel_close(exchange, number);
        }
    }
    listener_release(exchange->served.listener);
    exchange->served.listener = NULL;
}

static void start_command(cc_exchange *exchange, int number, const char *name,
                          const json_t *arguments, const json_t *values)
{
    failure why;
    if (!template_value_is_safe(values, &why)) {
        exchange_give_up(exchange, OUTCOME_INCONCLUSIVE, why.message);
        return;
    }
    const layout *place = layout_of(exchange);
    template_scope site_scope = {exchange->order.site->values, &place->scope};
    command wanted = {.arguments = arguments,
                      .scope = &(template_scope){values, &site_scope},
                      .folder = place->folder,
                      .errors = exchange->order.server->command_errors};
    record_opening(exchange, number, "run", name, CC_STREAM, NULL);
    channel *added = channel_add(exchange, number);
    added->lower = endpoint_run(porter_of(exchange), channel_as_user(added), &wanted);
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
    host->serve = serve;
    host->serve_greeting = serve_greeting;
    host->connect_next = connect_next;
}
