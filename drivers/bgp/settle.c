/* Proves that the routers have finished, without waiting. It rests on one assumption: a router
 * works in order of arrival.
 *
 * A *marker* is a route that the marker peer, a reflection client of each router, announces. The
 * router passes it to every other peer. The first is the *beacon*.
 * 1. A router has read a session up to some point once it answers a ROUTE-REFRESH sent there, by
 *    repeating the beacon. Where that cannot be used, a *sentinel* route is sent in its place and
 *    awaited at the marker peer. That is second best: a router that takes the link for another
 *    kind than its peer does may refuse the sentinel.
 * 2. It has acted on all that it read once a later marker has come out on all its sessions.
 * A case with IPv6 has its markers in both families, since a router may queue them apart.
 * Both steps repeat until no news crosses between R2 and R3. */
#include "exchange.h"

/* Sentinels have next hops from 192.0.2.129 on, and a case needs about ten probes. */
enum { SENTINEL_NEXT_HOPS = 128, MAX_PROBES = 120, PROBE_RANGE = 128, PROBE_COMMUNITIES = 64496 };

static session_id marker_session(node router)
{
    return router == R2 ? MARKER_TO_R2 : MARKER_TO_R3;
}

static family_set families_on(const state *run, session_id id)
{
    return terms_to_router(run, id).families & run->lines->families;
}

/* Its own community keeps a probe from sharing an UPDATE with another route. */
static void send_probe(state *run, session_id id, unsigned number, family_set families,
                       unsigned next_hop)
{
    for (family kind = IPV4; kind < FAMILY_COUNT; kind++) {
        if (!(families & FAMILY_BIT(kind)))
            continue;
        writer out = WRITER(128);
        put_own_route(&out, terms_to_router(run, id), probe_route(number, kind),
                      node_address(next_hop, kind), (uint32_t)PROBE_COMMUNITIES << 16 | number);
        host->send(run->exchange, id, written(&out));
    }
}

/* Cases that follow one another on the same routers take turns with two ranges of numbers, so that
 * no probe left from one can pass for a probe of the next. */
static unsigned beacon_number(const state *run)
{
    return run->earlier_cases % 2 * PROBE_RANGE + 1;
}

bool is_own_probe(const state *run, prefix route)
{
    return probe_number(route) % SENTINELS / PROBE_RANGE == beacon_number(run) / PROBE_RANGE;
}

prefix beacon(const state *run, family kind)
{
    return probe_route(beacon_number(run), kind);
}

void send_beacons(state *run, session_id marker)
{
    send_probe(run, marker, beacon_number(run), families_on(run, marker), MARKER_PEER);
}

/* Numbers go on from the beacon's. */
static unsigned next_probe_number(state *run)
{
    if (run->probes_sent == MAX_PROBES)
        finish_inconclusive(run->exchange, "the routers keep sending each other news");
    else
        run->probes_sent++;
    return beacon_number(run) + run->probes_sent;
}

static void await(session *own, unsigned number, family_set families, session_id on)
{
    own->awaited.families = families;
    own->awaited.number = number;
    own->awaited.on = on;
}

void await_beacons(state *run, session_id id)
{
    await(&run->sessions[id], beacon_number(run), families_on(run, id), id);
}

void probe_arrived(state *run, session_id id, update message)
{
    for (session *each = run->sessions; each < run->sessions + SESSION_COUNT; each++)
        for (family kind = IPV4; kind < FAMILY_COUNT && each->awaited.on == id; kind++)
            if (announces(message, probe_route(each->awaited.number, kind)))
                each->awaited.families &= ~FAMILY_BIT(kind);
    if (run->sessions[id].stage == CONFIRMED && !run->sessions[id].awaited.families)
        run->sessions[id].stage = UP;
}

static family first_family(family_set families)
{
    return families & FAMILY_BIT(IPV4) ? IPV4 : IPV6;
}

static void ask_for_receipt(state *run, session_id id)
{
    session *own = &run->sessions[id];
    family kind = first_family(families_on(run, id));
    own->unconfirmed = false;
    run->undecided[router_of(id)] = true;
    if (own->router_offer.refresh && peer_offer(run, id).refresh &&
        !host->boolean(setting(run, "ignores_route_refresh"), false)) {
        writer body = WRITER(4);
        put_family(&body, kind);
        send_message(run, id, ROUTE_REFRESH, written(&body));
        await(own, beacon_number(run), FAMILY_BIT(kind), id);
    } else {
        /* A new next hop makes it queue behind any that the router is still resolving. */
        unsigned number = SENTINELS + next_probe_number(run);
        send_probe(run, id, number, FAMILY_BIT(kind), SENTINEL_NEXT_HOPS + run->probes_sent + 1);
        await(own, number, FAMILY_BIT(kind), marker_session(router_of(id)));
    }
}

static void ask_for_decision(state *run, node router)
{
    run->undecided[router] = false;
    unsigned marker = next_probe_number(run);
    family_set needed = 0;
    for (session_id id = 0; id < SESSION_COUNT; id++)
        if (router_of(id) == router && id != marker_session(router) &&
            run->sessions[id].stage == UP) {
            await(&run->sessions[id], marker, families_on(run, id), id);
            needed |= families_on(run, id);
        }
    send_probe(run, marker_session(router), marker, needed, MARKER_PEER);
}

static bool is_pending(const session *own)
{
    return own->stage < UP || own->awaited.families;
}

static bool any_pending(const state *run)
{
    for (session_id id = 0; id < SESSION_COUNT; id++)
        if (is_pending(&run->sessions[id]))
            return true;
    return false;
}

static bool ask_for_decisions(state *run)
{
    for (node router = R2; router <= R3; router++)
        if (run->undecided[router])
            ask_for_decision(run, router);
    return any_pending(run);
}

static bool ask_for_receipts(state *run)
{
    for (session_id id = 0; id < SESSION_COUNT; id++)
        if (run->sessions[id].unconfirmed)
            ask_for_receipt(run, id);
    return any_pending(run);
}

static bool take_turn(state *run)
{
    while (run->turns_taken < run->lines->turn_count) {
        const turn *next = &run->lines->turns[run->turns_taken++];
        if (run->sessions[next->session].stage == UP) {
            host->send(run->exchange, next->session, next->messages);
            run->last_sent = next;
            ask_for_receipt(run, next->session);
            return true;
        }
    }
    return false;
}

static void set_nudge_timer(state *run)
{
    int64_t milliseconds = host->integer(setting(run, "nudge_ms"), 0);
    if (milliseconds > 0)
        host->set_timer(run->exchange, NUDGE_TIMER, (uint64_t)milliseconds * 1000);
}

void advance(state *run)
{
    if (run->settled)
        return;
    if (!any_pending(run))
        host->restart_clock(run->exchange);
    /* Decisions come first: the one at the start flushes out any second copy of the beacon, which
     * would pass for a receipt. */
    if (any_pending(run) || ask_for_decisions(run) || ask_for_receipts(run) ||
        (run->is_clean && take_turn(run))) {
        set_nudge_timer(run);
        return;
    }
    run->settled = true;
    host->set_timer(run->exchange, WAIT_TIMER, run->is_clean ? run->lines->wait_ms * 1000 : 0);
}

void nudge_routers(state *run)
{
    for (node router = R2; router <= R3 && !run->settled; router++)
        if (run->sessions[marker_session(router)].stage == UP)
            send_message(run, marker_session(router), KEEPALIVE, (cc_bytes){0});
}

void note_what_is_awaited(state *run)
{
    static const char *const next_sign[] = {
        [TO_DIAL] = "OPEN", [DIALLED] = "OPEN", [OPENED] = "KEEPALIVE", [CONFIRMED] = "the beacon"};
    if (run->settled)
        return;
    cc_value *awaited = host->new_object();
    for (session_id id = 0; id < SESSION_COUNT; id++) {
        const session *own = &run->sessions[id];
        prefix route = probe_route(own->awaited.number, first_family(own->awaited.families));
        if (own->stage < UP)
            host->set(awaited, role_of(id), host->new_text(next_sign[own->stage]));
        else if (own->awaited.families)
            host->set(awaited, role_of(id), host->new_text(prefix_text(route).text));
    }
    host->note(run->exchange, "awaited", awaited);
}
