#include "sending.h"

#include "outbox.h"

/* In packets: the first congestion window of RFC 9002. */
enum { WINDOW = 10 };
enum { MAX_CRYPTO_HEAD = 11, LONGEST_BACKOFF = 8 };

static const packet_type own_types[SPACES] = {INITIAL, HANDSHAKE, ONE_RTT};

static bool hello_has_gone(connection *c)
{
    const space *initial = space_for(c, INITIAL);
    return initial->crypto_sent > 0 && initial->crypto_sent == initial->crypto_out.size;
}

static bool has_come(connection *c, moment when)
{
    switch (when) {
    case AT_FIRST:
        return space_for(c, INITIAL)->crypto_out.size > 0;
    case AFTER_HELLO:
        return hello_has_gone(c);
    case IN_HANDSHAKE:
        return hello_has_gone(c) && c->keys_out[HANDSHAKE].suite;
    case WHEN_CONFIRMED:
        return c->confirmed;
    default:
        return c->confirmed && c->is_quiet;
    }
}

static bool has_frames(const step *packet)
{
    return packet->type != RETRY && packet->type != VERSION_NEGOTIATION;
}

/* The next step, if its time has come. */
static const step *due_step(connection *c)
{
    const script *all = &c->plan->script;
    if (c->next_step == all->count)
        return NULL;
    const step *next = &all->steps[c->next_step];
    bool is_protected = !next->writes_stream && has_frames(next);
    /* Or a close could come before the settings, which say whether a rule binds the server. */
    bool waits = c->awaits_settings && next->when >= WHEN_CONFIRMED && !next->is_the_drivers;
    return !waits && has_come(c, next->when) && (!is_protected || c->keys_out[next->type].suite)
               ? next
               : NULL;
}

static void end_step(connection *c, const step *ended)
{
    c->has_played |= !ended->is_the_drivers;
    c->next_step++;
    c->step_done = 0;
    c->is_quiet = false;
    c->progress++;
}

static uint64_t value_of(connection *c, packet_type type, const frame *parts, base from)
{
    uint64_t id = parts->numbers[PART_STREAM];
    switch (from) {
    case FROM_POSITION:
        return parts->type == FRAME_CRYPTO ? space_for(c, type)->crypto_offset
                                           : streams_position(&c->streams, id);
    case FROM_WINDOW:
        return streams_window(&c->streams, id);
    case FROM_BIDI_LIMIT:
    case FROM_UNI_LIMIT:
        return streams_first_forbidden(&c->streams, from == FROM_UNI_LIMIT);
    default:
        return 0;
    }
}

static void write_planned(writer *out, connection *c, packet_type type, const planned_frame *given)
{
    frame parts = given->parts;
    for (part_id id = PART_STREAM; id < PART_DATA; id++) {
        uint64_t sum = parts.numbers[id] + value_of(c, type, &parts, given->bases[id]);
        parts.numbers[id] = (int64_t)sum < 0 ? 0 : smaller(sum, MAX_VARINT);
    }
    if (given->has_parts)
        frame_write(out, &parts);
    else if (given->has_type)
        put_varint(out, parts.type);
    put_bytes(out, given->raw);
}

static void write_step(writer *out, connection *c, const step *packet)
{
    put_bytes(out, packet->data);
    for (size_t i = 0; i < packet->frame_count; i++) {
        const planned_frame *given = &packet->frames[i];
        write_planned(out, c, packet->type, given);
        c->has_said_goodbye |=
            given->parts.type == FRAME_CLOSE || given->parts.type == FRAME_APPLICATION_CLOSE;
        /* The driver's own messages follow what a case puts in. */
        if (given->parts.type == FRAME_CRYPTO && given->bases[PART_OFFSET] == FROM_POSITION)
            space_for(c, packet->type)->crypto_offset += given->parts.bytes[PART_DATA].size;
    }
}

static void send_flight(outbox *box, packet_type type, flight *packet)
{
    const step *origin = packet->origin;
    packet->numbers[packet->sends++] =
        outbox_add(box, origin ? origin->type : type, origin, written(&packet->frames));
    packet->sent_at = host->now();
}

static void play_packet(outbox *box, const step *packet)
{
    connection *c = box->from;
    if (packet->updates_keys) {
        outbox_send(box);
        keys_update(&c->keys_out[ONE_RTT]);
    }
    writer frames = {0};
    write_step(&frames, c, packet);
    /* One that shares a datagram is not repeated, since alone it would test something else. */
    bool shares = packet->coalesces || (box->last_origin && box->last_origin->coalesces);
    if (has_frames(packet) && !shares)
        send_flight(box, packet->type,
                    space_track(space_for(c, packet->type), packet, written(&frames)));
    else
        outbox_add(box, packet->type, packet, written(&frames));
    writer_free(&frames);
}

static void play_packets(outbox *box)
{
    for (const step *next; (next = due_step(box->from)) && !next->writes_stream;) {
        play_packet(box, next);
        end_step(box->from, next);
    }
}

static void add_stream_data(connection *c, writer *frames, size_t room)
{
    for (const step *next; (next = due_step(c)) && next->writes_stream;) {
        size_t before = c->step_done;
        bool whole = streams_write(&c->streams, frames, room - smaller(frames->size, room), next,
                                   &c->step_done);
        if (c->step_done > before) {
            c->has_played |= !next->is_the_drivers;
            c->progress++;
        }
        if (!whole)
            return;
        if (c->plan->script.is_the_cases && !next->is_the_drivers && host->recording(c->exchange))
            host->explain(c->exchange, "sent the case's stream data", next->data);
        end_step(c, next);
    }
}

static void add_crypto_data(space *numbers, writer *frames, size_t room)
{
    cc_bytes rest = rest_from(written(&numbers->crypto_out), numbers->crypto_sent);
    cc_bytes piece = first_bytes(rest, room - smaller(frames->size + MAX_CRYPTO_HEAD, room));
    if (piece.size == 0)
        return;
    frame_write(frames, &(frame){.type = FRAME_CRYPTO,
                                 .numbers = {[PART_OFFSET] = numbers->crypto_offset},
                                 .bytes = {[PART_DATA] = piece}});
    numbers->crypto_sent += piece.size;
    numbers->crypto_offset += piece.size;
}

/* False if there was nothing to send. */
static bool send_own_packet(outbox *box, packet_type type)
{
    connection *c = box->from;
    space *numbers = space_for(c, type);
    if (numbers->abandoned || !c->keys_out[type].suite)
        return false;
    writer frames = {0};
    if (numbers->owes_ack)
        space_write_ack(numbers, &frames);
    size_t ack_size = frames.size, room = outbox_room(box, type);
    if (type == ONE_RTT) {
        put_bytes(&frames, written(&c->owed));
        c->owed.size = 0;
    }
    unsigned progress = c->progress;
    if (space_own_in_flight(numbers) < WINDOW) {
        add_crypto_data(numbers, &frames, room);
        if (type == ONE_RTT)
            add_stream_data(c, &frames, room);
    }
    bool any = frames.size > 0;
    if (frames.size > ack_size) {
        flight *packet = space_track(numbers, NULL, written(&frames));
        packet->is_the_cases = c->progress != progress;
        send_flight(box, type, packet);
    } else if (any) {
        outbox_add(box, type, NULL, written(&frames));
    }
    writer_free(&frames);
    if (any && type == HANDSHAKE && !c->plan->tests_client)
        space_abandon(space_for(c, INITIAL));
    return any;
}

/* Until it hears from us again, a server may be unable to send the rest of its flight. */
static bool must_prompt(const connection *c)
{
    return !c->plan->tests_client && !c->confirmed && !c->spaces[SPACES - 1].abandoned;
}

static void set_timer(connection *c)
{
    bool waits = must_prompt(c);
    for (size_t i = 0; i < SPACES; i++)
        waits |= c->spaces[i].unacknowledged != NULL;
    if (!waits)
        host->cancel_timer(c->exchange, c->number);
    else if (!c->timer_runs)
        host->set_timer(c->exchange, c->number,
                        connection_patience_us(c) << smaller(c->timeouts, LONGEST_BACKOFF));
    c->timer_runs = waits;
}

void send_what_is_due(connection *c)
{
    if (c->closed || c->reset)
        return;
    outbox box = {.from = c};
    for (size_t i = 0; i < SPACES; i++) {
        do
            play_packets(&box);
        while (send_own_packet(&box, own_types[i]));
    }
    if (c->owes_full_datagram)
        box.least_size = FULL_DATAGRAM;
    c->owes_full_datagram = false;
    outbox_send(&box);
    set_timer(c);
}

void send_again(connection *c)
{
    if (c->closed || c->reset)
        return;
    outbox box = {.from = c};
    bool sent = false;
    for (size_t i = 0; i < SPACES; i++) {
        for (flight *each = c->spaces[i].unacknowledged; each; each = each->next) {
            if (each->sends == MAX_SENDS)
                continue;
            send_flight(&box, own_types[i], each);
            sent |= !each->origin;
        }
    }
    if (!sent && must_prompt(c))
        outbox_add(&box, c->keys_out[HANDSHAKE].suite ? HANDSHAKE : INITIAL, NULL, LITERAL("\x01"));
    outbox_send(&box);
    c->timeouts++;
    c->timer_runs = false;
    set_timer(c);
}

void send_goodbye(connection *c)
{
    writer frames = WRITER(8);
    frame_write(&frames, &(frame){.type = FRAME_CLOSE});
    outbox box = {.from = c};
    for (size_t i = 0; i < SPACES; i++)
        if (!c->spaces[i].abandoned && c->keys_out[own_types[i]].suite)
            outbox_add(&box, own_types[i], NULL, written(&frames));
    outbox_send(&box);
}
