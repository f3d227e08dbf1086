/* Opens the sessions, speaks on the driver's own, and relays the one between R2 and R3.
 * Every neighbor is passive and the driver dials them all, so no router's connect timer runs. */
#include "exchange.h"

#include <string.h>

enum { REDIAL_STEP_US = 2000, DYING_US = 1000000, REDIALS_WORTH_A_START = 16 };
enum { HANDSHAKES_AFTER_A_CASE = 12 }; /* that a router may drop while it closes the old sessions */
enum { OPEN_MESSAGE_ERROR = 2, BAD_PEER_AS = 2, CEASE = 6, CONNECTION_COLLISION = 7 };

static const struct {
    const char *role;
    node peer, router;
} ends[SESSION_COUNT] = {
    [R1_TO_R2] = {"r1-to-r2", R1, R2},
    [RIVAL_TO_R2] = {"rival-to-r2", RIVAL, R2},
    [MARKER_TO_R2] = {"marker-to-r2", MARKER_PEER, R2},
    [MARKER_TO_R3] = {"marker-to-r3", MARKER_PEER, R3},
    [LISTENER_TO_R2] = {"listener-to-r2", LISTENER, R2},
    [R3_TO_R2] = {"r3-to-r2", R3, R2},
    [R2_TO_R3] = {"r2-to-r3", R2, R3},
};

node router_of(session_id id)
{
    return ends[id].router;
}

node peer_of(session_id id)
{
    return ends[id].peer;
}

const char *role_of(session_id id)
{
    return ends[id].role;
}

static bool is_relayed(session_id id)
{
    return id >= SPEAKER_COUNT;
}

static bool is_marker(session_id id)
{
    return ends[id].peer == MARKER_PEER;
}

static session_id far_end(session_id id)
{
    return id == R3_TO_R2 ? R2_TO_R3 : R3_TO_R2;
}

const cc_value *setting(const state *run, const char *name)
{
    return host->member(host->target_settings(run->exchange), name);
}

static bool is_external_marker(const state *run, session_id id)
{
    return is_marker(id) && host->boolean(setting(run, "external_marker"), false);
}

static const speaker *speaker_at(const state *run, session_id id)
{
    return is_external_marker(run, id) ? &run->lines->external_marker : &run->lines->speakers[id];
}

offer peer_offer(const state *run, session_id id)
{
    return is_relayed(id) ? run->sessions[far_end(id)].router_offer : speaker_at(run, id)->offered;
}

static link_kind link_of(const state *run, session_id id)
{
    if (is_marker(id))
        return is_external_marker(run, id) ? EXTERNAL_LINK : INTERNAL_LINK;
    return link_between(&run->lines->nodes, ends[id].router, ends[id].peer);
}

terms terms_to_router(const state *run, session_id id)
{
    return agree(link_of(run, id), peer_offer(run, id), run->sessions[id].router_offer);
}

terms terms_from_router(const state *run, session_id id)
{
    return agree(link_of(run, id), run->sessions[id].router_offer, peer_offer(run, id));
}

void send_message(state *run, session_id id, uint8_t type, cc_bytes body)
{
    writer out = WRITER(HEADER_SIZE + 4);
    put_message(&out, type, body);
    host->send(run->exchange, id, written(&out));
}

void dial_again(state *run)
{
    if (run->redials < REDIALS_WORTH_A_START)
        run->redials++;
    else if (leave_for_fresh_routers(run, "a router holds off a peer of an earlier case"))
        return;
    dial_sessions(run);
}

void dial_sessions(state *run)
{
    for (session_id id = 0; id < SESSION_COUNT; id++)
        if (run->sessions[id].stage == TO_DIAL) {
            run->sessions[id].stage = DIALLED;
            host->connect(run->exchange, id, role_of(id), CC_STREAM);
        }
    watch_for_stall(run);
}

static void mark_down(state *run, session_id id)
{
    session *own = &run->sessions[id];
    own->stage = DOWN;
    own->unconfirmed = false;
    own->awaited.families = 0;
    run->undecided[router_of(id)] = true;
}

/* The router may be dying. If it is, the engine ends the case as `crashed` before the timer does.
 */
static void report_lost(state *run, session_id id)
{
    if (leave_for_fresh_routers(run, "a session was lost"))
        return;
    host->note(run->exchange, "lost", host->new_text(role_of(id)));
    for (int channel = 0; channel <= TABLE_CHANNEL(R3); channel++)
        host->close(run->exchange, channel);
    for (int timer = 0; timer < LOST_TIMER; timer++)
        host->cancel_timer(run->exchange, timer);
    run->settled = true;
    host->set_timer(run->exchange, LOST_TIMER, DYING_US);
}

void session_clear(session *own)
{
    writer_free(&own->open);
    adj_rib_clear(&own->told);
    *own = (session){.stage = TO_DIAL};
}

void redial(state *run, session_id id)
{
    host->close(run->exchange, id);
    session_clear(&run->sessions[id]);
    host->set_timer(run->exchange, REDIAL_TIMER, (uint64_t)(run->redials + 1) * REDIAL_STEP_US);
}

static void shake_hands_again(state *run, session_id id)
{
    redial(run, id);
    if (is_relayed(id))
        redial(run, far_end(id));
}

static void end_session(state *run, session_id id)
{
    if (run->sessions[id].stage == DIALLED) {
        redial(run, id); /* a router may listen before it knows its peers */
    } else if (is_marker(id)) {
        report_lost(run, id);
    } else {
        mark_down(run, id);
        if (is_relayed(id)) {
            host->close(run->exchange, far_end(id));
            mark_down(run, far_end(id));
        }
    }
}

static bool handshake_was_dropped(const state *run, session_id id)
{
    session_stage stage = run->sessions[id].stage;
    if (is_marker(id))
        return stage != DIALLED && run->probes_sent == 0;
    bool explained = !is_relayed(id) && speaker_at(run, id)->notifies;
    return (stage == OPENED || stage == CONFIRMED) && !explained;
}

/* On a busy machine a router's start-up timer can cut a handshake short, with no NOTIFICATION. That
 * must not pass for a refusal; the engine believes `closed` only when it repeats. */
void session_closed(state *run, session_id id)
{
    int64_t retries = run->earlier_cases > 0 ? HANDSHAKES_AFTER_A_CASE
                                             : host->integer(setting(run, "handshake_retries"), 0);
    if (!handshake_was_dropped(run, id)) {
        end_session(run, id);
    } else if (++run->dropped_handshakes > retries) {
        report_lost(run, id);
    } else {
        shake_hands_again(run, id);
    }
}

static void hang_up(state *run, session_id id)
{
    host->close(run->exchange, id);
    end_session(run, id);
}

static void answer_open(state *run, session_id id)
{
    static const uint8_t bad_peer_as[] = {OPEN_MESSAGE_ERROR, BAD_PEER_AS};
    uint32_t as = run->sessions[id].router_offer.as;
    if (is_marker(id) || as == named_as(&run->lines->nodes, ends[id].peer, R2)) {
        host->send(run->exchange, id, speaker_at(run, id)->after_open);
    } else {
        send_message(run, id, NOTIFICATION, (cc_bytes){bad_peer_as, sizeof bad_peer_as});
        hang_up(run, id);
    }
}

/* The first of the two is held until the other router listens too. */
static void relay_opens(state *run, session_id id)
{
    const session *own = &run->sessions[id], *other = &run->sessions[far_end(id)];
    if (other->stage == OPENED) {
        host->send(run->exchange, far_end(id), written(&own->open));
        host->send(run->exchange, id, written(&other->open));
    }
}

static void on_open_message(state *run, session_id id, cc_bytes whole, cc_bytes body)
{
    session *own = &run->sessions[id];
    if (own->stage != DIALLED)
        return;
    own->stage = OPENED;
    own->router_offer = read_offer(body);
    put_bytes(&own->open, whole);
    if (is_relayed(id))
        relay_opens(run, id);
    else
        answer_open(run, id);
}

static void on_keepalive(state *run, session_id id, cc_bytes whole)
{
    session *own = &run->sessions[id];
    if (is_relayed(id) && run->sessions[far_end(id)].stage >= OPENED)
        host->send(run->exchange, far_end(id), whole);
    if (own->stage != OPENED)
        return;
    own->stage = CONFIRMED;
    if (!is_relayed(id))
        host->send(run->exchange, id, speaker_at(run, id)->after_keepalive);
    if (!(terms_to_router(run, id).families & run->lines->families) ||
        (!peer_offer(run, id).names_families &&
         host->boolean(setting(run, "needs_named_family"), false)))
        finish_inconclusive(run->exchange,
                            "R2 accepted an OPEN without IPv4 unicast, so no route can follow");
    if (is_marker(id)) {
        own->stage = UP;
        send_beacons(run, id);
    } else {
        await_beacons(run, id);
    }
}

static void on_update(state *run, session_id id, cc_bytes whole, cc_bytes body)
{
    session *own = &run->sessions[id];
    update message = read_update(body);
    probe_arrived(run, id, message);
    if (!brings_news(&own->told, body, run->lines->observed))
        return;
    if (own->told.overflowed)
        finish_inconclusive(run->exchange, "a router announced more than 1024 prefixes");
    prefix any;
    if (!next_prefix(&message.announced, &any) && !next_prefix(&message.withdrawn, &any))
        own->unreadable = find_flaws(body, terms_from_router(run, id));
    if (is_relayed(id)) {
        host->send(run->exchange, far_end(id), whole);
        run->sessions[far_end(id)].unconfirmed = true;
    }
}

/* The router has not yet let go of a connection that the driver closed, in order to dial again or
 * at the end of the case before. */
static bool collides_with_own(const state *run, session_id id, cc_bytes notification)
{
    return run->sessions[id].stage < UP && number_in(notification, 0, 1) == CEASE &&
           (run->earlier_cases > 0 ||
            (run->dropped_handshakes > 0 && number_in(notification, 1, 1) == CONNECTION_COLLISION));
}

static void on_notification(state *run, session_id id, cc_bytes whole, cc_bytes body)
{
    if (collides_with_own(run, id, body)) {
        shake_hands_again(run, id);
        return;
    }
    notice *kept = &run->sessions[id].notified;
    if (id != R1_TO_R2)
        host->note(run->exchange, role_of(id), hex_value(body));
    if (body.size >= 2) {
        kept->size = first_bytes(body, sizeof kept->octets).size;
        memcpy(kept->octets, body.data, kept->size);
    }
    if (is_relayed(id) && run->sessions[id].stage != DIALLED &&
        run->sessions[far_end(id)].stage >= OPENED)
        host->send(run->exchange, far_end(id), whole);
    hang_up(run, id);
}

/* Any peer would end the session here. */
static void on_garbage(state *run, session_id id)
{
    if (run->sessions[id].stage == DIALLED) {
        finish_inconclusive(run->exchange, "the target's first bytes are no BGP message");
        return;
    }
    run->sessions[id].garbled = true;
    hang_up(run, id);
}

size_t session_receive(state *run, session_id id, cc_bytes data)
{
    reader in = read_from(data);
    cc_bytes marker = take_bytes(&in, MARKER_SIZE);
    size_t size = take_number(&in, 2);
    uint32_t type = take_number(&in, 1);
    if (in.failed)
        return 0;
    if (size < HEADER_SIZE || !is_right_marker(marker)) {
        on_garbage(run, id);
        return data.size;
    }
    if (size > data.size)
        return 0;
    cc_bytes whole = {data.data, size}, body = take_bytes(&in, size - HEADER_SIZE);
    /* A router's ROUTE-REFRESH marks the start or end of an answer to the driver's. */
    if (type == OPEN)
        on_open_message(run, id, whole, body);
    else if (type == KEEPALIVE)
        on_keepalive(run, id, whole);
    else if (type == UPDATE)
        on_update(run, id, whole, body);
    else if (type == NOTIFICATION)
        on_notification(run, id, whole, body);
    return size;
}

/* Only R1 can have a shorter hold time than the usual. On a very busy machine a case outlasts that
 * too. */
void keep_speakers_alive(state *run)
{
    for (session_id id = 0; id < SPEAKER_COUNT; id++)
        if ((run->sessions[id].stage == CONFIRMED || run->sessions[id].stage == UP) &&
            speaker_at(run, id)->offered.hold_time > 0)
            send_message(run, id, KEEPALIVE, (cc_bytes){0});
    uint64_t hold_time = run->lines->speakers[R1_TO_R2].offered.hold_time;
    if (hold_time == 0 || hold_time > DEFAULT_HOLD_TIME)
        hold_time = DEFAULT_HOLD_TIME;
    host->set_timer(run->exchange, KEEPALIVE_TIMER, hold_time * 1000000 / 3);
}
