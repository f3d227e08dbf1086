/* Turns the routers' tables, and what R2 sent to each of its peers, into the observation. */
#include "describe.h"
#include "exchange.h"

#include <stdio.h>

static void observe_for(state *run, const char *field, node router, cc_value *value)
{
    char name[sizeof "prefixes2"];
    (void)snprintf(name, sizeof name, "%s%c", field, router == R2 ? '2' : '3');
    host->observe(run->exchange, name, value);
}

static void observe_table(state *run, node router)
{
    table *found = &run->tables[router];
    observe_for(run, "isRIB", router, host->new_boolean(found->best_path != NULL));
    observe_for(run, "aspath", router, host->new_text(found->best_path ? found->best_path : ""));
    observe_for(run, "paths", router, sorted_array(&found->paths));
    observe_for(run, "prefixes", router, sorted_array(&found->prefixes));
}

static void observe_route3(state *run)
{
    cc_bytes body = written(&run->sessions[R3_TO_R2].told.observed);
    link_kind link = terms_from_router(run, R3_TO_R2).link;
    host->observe(run->exchange, "route3",
                  run->tables[R3].best_path && body.size > 0
                      ? describe_fixed_part(body, run->lines->observed, link)
                      : host->new_null());
}

static cc_value *notification_value(const notice *given)
{
    char text[sizeof "255/255"];
    (void)snprintf(text, sizeof text, "%u/%u", given->octets[0], given->octets[1]);
    return given->size > 0 ? host->new_text(text) : host->new_null();
}

/* The data of a NOTIFICATION where RFC 4271 fixes it, else null. */
static cc_value *error_data(state *run, const notice *given)
{
    enum { BAD_LENGTH = 0x0102, BAD_TYPE = 0x0103, BAD_VERSION = 0x0201 };
    cc_bytes whole = {given->octets, given->size}, data = rest_from(whole, 2);
    uint32_t error = number_in(whole, 0, 2);
    if (error != BAD_LENGTH && error != BAD_TYPE && error != BAD_VERSION)
        return host->new_null();
    if (error != BAD_VERSION || data.size != 2 || number_in(data, 0, 2) == 4)
        return hex_value(data);
    /* Every wrong version is the same mistake, even where it changes from run to run. */
    host->note(run->exchange, "errorData", hex_value(data));
    return host->new_text("another version");
}

void observe_open(state *run)
{
    cc_bytes whole = written(&run->sessions[R1_TO_R2].open);
    host->observe(run->exchange, "open2", describe_open(rest_from(whole, HEADER_SIZE)));
}

static void observe_sessions(state *run)
{
    const session *r1 = &run->sessions[R1_TO_R2];
    cc_exchange *exchange = run->exchange;
    host->observe(exchange, "established", host->new_boolean(r1->stage == UP));
    host->observe(exchange, "openAS", host->new_integer(r1->router_offer.as));
    observe_open(run);
    host->observe(exchange, "notification", notification_value(&r1->notified));
    host->observe(exchange, "errorCode",
                  integer_or_null(r1->notified.size > 0, r1->notified.octets[0]));
    host->observe(exchange, "errorData", error_data(run, &r1->notified));
    host->observe(exchange, "notification3", notification_value(&run->sessions[R2_TO_R3].notified));
}

bool has_heard_all(const state *run, session_id id)
{
    enum { UPDATE_MESSAGE_ERROR = 3 };
    bool rejected =
        id == R3_TO_R2 && run->sessions[R2_TO_R3].notified.octets[0] == UPDATE_MESSAGE_ERROR;
    return router_of(id) == R2 && peer_of(id) != MARKER_PEER &&
           (run->sessions[id].stage == UP || rejected);
}

static cc_value *describe_sent(const state *run, session_id id)
{
    const adj_rib *told = &run->sessions[id].told;
    prefix observed = run->lines->observed;
    bool counts = is_reachable(run, R2);
    text_set prefixes = {0};
    for (size_t i = 0; counts && i < told->count; i++)
        if (told->routes[i].digest)
            add_text(&prefixes, text_bytes(prefix_text(told->routes[i].route).text));
    cc_value *made = host->new_object();
    host->set(made, "prefixes", sorted_array(&prefixes));
    host->set(made, "route",
              counts && holds(told, observed) ? describe_route(written(&told->observed), observed,
                                                               terms_from_router(run, id).as_width)
                                              : host->new_null());
    return made;
}

static void observe_sent(state *run)
{
    cc_value *sent = host->new_object();
    for (session_id id = 0; id < SESSION_COUNT; id++)
        if (router_of(id) == R2 && id != MARKER_TO_R2 && run->lines->nodes.has[peer_of(id)])
            host->set(sent, node_name(peer_of(id)),
                      has_heard_all(run, id) ? describe_sent(run, id) : host->new_null());
    host->observe(run->exchange, "sent", sent);
}

void observe_all(state *run)
{
    /* To take a malformed route and to pass it on is one bug. */
    if (!judge_what_r2_sent(run))
        judge_what_r2_took(run);
    observe_sessions(run);
    observe_sent(run);
    observe_route3(run);
    observe_table(run, R2);
    observe_table(run, R3);
    host->finish(run->exchange, CC_ANSWERED);
}
