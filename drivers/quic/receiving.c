#include "receiving.h"

#include "sending.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_OWED_SIZE = 600, MAX_REPLIES = 32, MAX_REASON_SIZE = 1024, MAX_RETIRED_AT_ONCE = 16 };

static void take_ack(connection *c, space *numbers, const frame *ack)
{
    size_t waiting = space_cases_in_flight(numbers);
    uint64_t before = numbers->acknowledged_below, sent_at = space_take_ack(numbers, ack);
    /* The target's time to react starts when a step has reached it. */
    c->progress += space_cases_in_flight(numbers) < waiting;
    if (numbers->acknowledged_below > before) {
        c->timeouts = 0;
        c->timer_runs = false;
    }
    if (sent_at == 0)
        return;
    uint64_t sample = host->now() - sent_at + 1, usual = c->round_trip_us;
    uint64_t deviation = larger(sample, usual) - smaller(sample, usual);
    c->deviation_us = usual ? (3 * c->deviation_us + deviation) / 4 : sample / 2;
    c->round_trip_us = usual ? (7 * usual + sample) / 8 : sample;
}

static void take_close(connection *c, const frame *taken)
{
    c->closed = true;
    c->farewell.by_application = taken->type == FRAME_APPLICATION_CLOSE;
    c->farewell.code = taken->numbers[PART_ERROR];
    put_bytes(&c->farewell.reason, first_bytes(taken->bytes[PART_REASON], MAX_REASON_SIZE));
}

static void take_handshake_done(connection *c)
{
    if (c->plan->tests_client || c->confirmed)
        return;
    if (space_for(c, HANDSHAKE)->crypto_sent == 0) {
        connection_doubt(c, "the server sent HANDSHAKE_DONE before it had our Finished");
        c->tls.stage = TLS_STUCK;
        for (size_t i = 0; i < SPACES; i++)
            space_abandon(&c->spaces[i]);
    }
    if (c->tls.stage != TLS_FINISHED)
        return;
    c->confirmed = true;
    c->progress++;
    space_abandon(space_for(c, HANDSHAKE));
}

/* The first id serves until the target has it retired. */
static void take_new_id(connection *c, const frame *taken)
{
    uint64_t retired = c->destination_sequence, limit = taken->numbers[PART_RETIRE_PRIOR_TO];
    if (limit <= retired)
        return;
    for (limit = smaller(limit, retired + MAX_RETIRED_AT_ONCE); retired < limit; retired++)
        frame_write(&c->owed,
                    &(frame){.type = FRAME_RETIRE_ID, .numbers = {[PART_SEQUENCE] = retired}});
    connection_set_id(&c->destination, taken->bytes[PART_ID]);
    c->destination_sequence = taken->numbers[PART_SEQUENCE];
}

/* Such as "reset_stream 0 268". A final size is left out, since it is a matter of timing. */
static void note_reply(connection *c, const frame *taken)
{
    writer text = WRITER(80);
    put_bytes(&text, text_bytes(frame_rules[taken->type].name));
    for (const part_id *part = frame_rules[taken->type].parts; *part; part++) {
        char number[24] = " ";
        if (*part < PART_DATA)
            snprintf(number, sizeof number, " %" PRIu64, taken->numbers[*part]);
        if (*part != PART_FINAL_SIZE)
            put_bytes(&text, text_bytes(number));
        put_hex(&text, taken->bytes[*part]);
    }
    for (size_t i = 0; i < c->replies.count; i++)
        if (same_bytes(text_bytes(c->replies.items[i]), written(&text)))
            return;
    if (c->replies.count < MAX_REPLIES)
        add_text(&c->replies, written(&text));
}

static void take_application_frame(connection *c, const frame *taken, size_t datagram_size)
{
    uint64_t type = taken->type;
    bool is_reply = type == FRAME_RESET_STREAM || type == FRAME_STOP_SENDING ||
                    type == FRAME_RETIRE_ID || type == FRAME_PATH_RESPONSE;
    if (is_reply && c->plan->script.is_the_cases)
        note_reply(c, taken);
    c->short_path_response |=
        type == FRAME_PATH_RESPONSE && c->confirmed && datagram_size < FULL_DATAGRAM;
    if (c->owed.size > MAX_OWED_SIZE)
        c->owed.size = 0;
    if (type == FRAME_HANDSHAKE_DONE) {
        take_handshake_done(c);
    } else if (type == FRAME_NEW_ID) {
        take_new_id(c, taken);
    } else if (type == FRAME_PATH_CHALLENGE) {
        put_varint(&c->owed, FRAME_PATH_RESPONSE);
        put_bytes(&c->owed, taken->bytes[PART_PATH_DATA]);
        c->owes_full_datagram = true;
    } else {
        c->progress += streams_take(&c->streams, taken, &c->owed);
        c->awaits_settings &= !c->streams.settings;
    }
}

static void take_frames(connection *c, packet_type type, cc_bytes payload, size_t datagram_size)
{
    space *numbers = space_for(c, type);
    for (reader in = read_from(payload); in.rest.size > 0 && !c->closed;) {
        frame taken;
        if (in.rest.data[0] == FRAME_PADDING) {
            take_bytes(&in, 1);
        } else if (!frame_take(&in, &taken)) {
            connection_doubt(c, "the target sent a frame that the driver cannot read");
            return;
        } else if (taken.type == FRAME_ACK || taken.type == FRAME_ACK_ECN) {
            take_ack(c, numbers, &taken);
        } else if (taken.type == FRAME_CLOSE || taken.type == FRAME_APPLICATION_CLOSE) {
            take_close(c, &taken);
        } else {
            numbers->owes_ack = true;
            if (taken.type == FRAME_CRYPTO)
                tls_receive(c, type,
                            assembly_add(&numbers->crypto_in, taken.numbers[PART_OFFSET],
                                         taken.bytes[PART_DATA], MAX_HANDSHAKE_SIZE));
            else if (type == ONE_RTT)
                take_application_frame(c, &taken, datagram_size);
        }
    }
}

static bool is_id(cc_bytes bytes, const connection_id *id)
{
    return same_bytes(bytes, id_bytes(id));
}

/* One that echoes neither id is a stray, which a socket's earlier case has drawn. */
static void take_negotiation(connection *c, const header *head)
{
    bool to_us = is_id(head->destination, &c->asked_source);
    bool from_them = is_id(head->source, &c->asked_destination);
    bool swapped = is_id(head->source, &c->asked_source) && head->source.size > 0;
    if (c->negotiated || !(to_us || from_them || swapped))
        return;
    c->negotiated = true;
    c->negotiated_with_wrong_ids = c->askings == 1 && !(to_us && from_them);
    c->progress++;
}

static void take_retry(connection *c, const sealed_packet *packet)
{
    const header *head = &packet->head;
    if (c->plan->tests_client || c->heard || c->retried || head->token.size == 0 ||
        head->token.size > FULL_DATAGRAM || !retry_is_intact(packet, id_bytes(&c->original)))
        return;
    c->retried = true;
    c->progress++;
    put_bytes(&c->token, head->token);
    connection_set_id(&c->destination, head->source);
    connection_set_initial_keys(c, head->source);
    send_again(c);
}

/* A case may have given the target ids of any size for us. */
static bool open_short(connection *c, sealed_packet *packet, writer *payload)
{
    uint64_t expected = space_expected(space_for(c, ONE_RTT));
    size_t tries = c->plan->script.is_the_cases ? MAX_ID_SIZE + 1 : 0;
    for (size_t i = 0; i <= tries; i++) {
        packet->number_at = i == 0 ? 1 + c->source.size : i;
        if (packet_open(packet, &c->keys_in[ONE_RTT], expected, payload))
            return true;
    }
    return false;
}

static bool open_long(connection *c, sealed_packet *packet, writer *payload)
{
    const header *head = &packet->head;
    if (c->plan->tests_client && !c->heard && head->type == INITIAL) {
        connection_set_id(&c->original, head->destination);
        connection_set_initial_keys(c, head->destination);
    }
    packet_keys *keys = &c->keys_in[head->type];
    if (packet_open(packet, keys, space_expected(space_for(c, head->type)), payload))
        return true;
    if (head->type == HANDSHAKE && keys->suite && is_id(head->destination, &c->source))
        connection_doubt(c, "the target's Handshake packets do not decrypt");
    return false;
}

static void take_protected(connection *c, sealed_packet *packet, size_t datagram_size)
{
    const header *head = &packet->head;
    bool phase = c->keys_in[ONE_RTT].phase;
    writer payload = {0};
    if (head->type == ONE_RTT ? open_short(c, packet, &payload) : open_long(c, packet, &payload)) {
        if (!c->heard)
            connection_set_id(&c->destination, head->source);
        c->heard = true;
        if (c->keys_in[ONE_RTT].phase != phase && c->keys_out[ONE_RTT].phase == phase)
            keys_update(&c->keys_out[ONE_RTT]);
        if (head->type == HANDSHAKE && c->plan->tests_client)
            space_abandon(space_for(c, INITIAL));
        space_receive(space_for(c, head->type), head->number);
        take_frames(c, head->type, written(&payload), datagram_size);
    }
    writer_free(&payload);
}

static bool is_stateless_reset(const connection *c, cc_bytes datagram)
{
    const parameters *offered = &c->streams.offered;
    return offered->has_reset_token && datagram.size > RESET_TOKEN_SIZE &&
           same_bytes(rest_from(datagram, datagram.size - RESET_TOKEN_SIZE),
                      (cc_bytes){offered->reset_token, RESET_TOKEN_SIZE});
}

void receive_datagram(connection *c, cc_bytes datagram)
{
    c->reset |= !c->closed && is_stateless_reset(c, datagram);
    sealed_packet packet;
    for (reader in = read_from(datagram); !c->closed && !c->reset && packet_take(&in, &packet);) {
        if (packet.head.type == VERSION_NEGOTIATION)
            take_negotiation(c, &packet.head);
        else if (packet.head.type == RETRY)
            take_retry(c, &packet);
        else
            take_protected(c, &packet, datagram.size);
    }
    /* A client shows that it stays after its Finished by acknowledging HANDSHAKE_DONE. */
    const space *last = space_for(c, ONE_RTT);
    if (c->plan->tests_client && !c->confirmed && !c->closed && c->tls.stage == TLS_FINISHED &&
        last->acknowledged_below > 0 && c->owed.size == 0 && space_own_in_flight(last) == 0) {
        c->confirmed = true;
        c->progress++;
    }
    send_what_is_due(c);
}
