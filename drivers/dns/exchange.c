#include "exchange.h"

#include "response.h"

enum { DATAGRAMS, STREAM, PROBES };

/* A query counts as ignored once the server has answered this many later ones, spaced so. */
enum { PROBE_TIMER = 0, PROBES_FOR_SILENCE = 4, PROBE_SPACING_US = 100000 };

/* Long enough for a server to have read the first piece of a query by itself. */
enum { PAUSE_TIMER = 1, PAUSE_US = 100000 };

static const char ROLE[] = "server";
/* A query for the address of "invalid.", which is in no case's way. */
static const char PROBE[] = "\xff\xff\0\0\0\1\0\0\0\0\0\0\7invalid\0\0\1\0\1";

static void open_once(cc_exchange *exchange, int channel, bool *open)
{
    if (!*open)
        host->connect(exchange, channel, ROLE, CC_DATAGRAM);
    *open = true;
}

static const query *current(const dialogue *state)
{
    return &state->test->queries[state->answered];
}

static bool next_has(const dialogue *state, size_t index, connection_use use)
{
    return index < state->test->query_count && state->test->queries[index].connection == use;
}

/* The next query over TCP and those pipelined behind it go in one write, up to a pause. */
static void write_on(cc_exchange *exchange, dialogue *state)
{
    writer bytes = {0};
    do {
        const query *next = &state->test->queries[state->sent];
        if (next->pause_after && !state->paused) {
            put_bytes(&bytes, first_bytes(next->framed, next->pause_after));
            state->paused = true;
            host->set_timer(exchange, PAUSE_TIMER, PAUSE_US);
            break;
        }
        put_bytes(&bytes, rest_from(next->framed, next->pause_after));
        state->paused = false;
    } while (next_has(state, ++state->sent, CONNECTION_PIPELINED));
    host->send(exchange, STREAM, written(&bytes));
    writer_free(&bytes);
}

static void ask(cc_exchange *exchange, dialogue *state)
{
    const query *next = current(state);
    host->restart_clock(exchange);
    state->probes_answered = 0;
    if (next->transport == CC_DATAGRAM) {
        open_once(exchange, DATAGRAMS, &state->datagrams_open);
        host->send(exchange, DATAGRAMS, next->message);
        state->sent++;
        host->set_timer(exchange, PROBE_TIMER, PROBE_SPACING_US);
        return;
    }
    /* An answer over UDP proves nothing about a connection that waits to be accepted. */
    host->cancel_timer(exchange, PROBE_TIMER);
    if (next->connection == CONNECTION_NEW)
        host->connect(exchange, STREAM, ROLE, CC_STREAM);
    if (state->sent == state->answered && !state->paused)
        write_on(exchange, state);
}

void dialogue_start(cc_exchange *exchange, const void *prepared)
{
    dialogue *state = host->state(exchange);
    state->test = prepared;
    put_bytes(&state->responses, LITERAL("["));
    ask(exchange, state);
}

static void take_reply(cc_exchange *exchange, dialogue *state, cc_bytes wire)
{
    const query *asked = current(state);
    write_response(&state->responses, exchange, state->test, asked, wire, &state->reported);
    state->answered++;
    state->has_stray = false;
    bool goes_on = next_has(state, state->answered, CONNECTION_REUSED) ||
                   next_has(state, state->answered, CONNECTION_PIPELINED);
    if (asked->transport == CC_STREAM && !goes_on)
        host->close(exchange, STREAM);
    if (state->sent < state->answered) {
        /* It answered half a query. */
        if (goes_on)
            host->send(exchange, STREAM, rest_from(asked->framed, asked->pause_after));
        host->cancel_timer(exchange, PAUSE_TIMER);
        state->paused = false;
        state->sent = state->answered;
    }
    if (state->probe_open)
        host->close(exchange, PROBES);
    state->probe_open = false;
    if (state->answered == state->test->query_count)
        host->finish(exchange, CC_ANSWERED);
    else
        ask(exchange, state);
}

static bool has_id_of(cc_bytes datagram, const query *asked)
{
    return datagram.size >= sizeof asked->id && ldns_read_uint16(datagram.data) == asked->id;
}

static bool is_for_earlier_query(const dialogue *state, cc_bytes wire)
{
    if (has_id_of(wire, current(state)))
        return false;
    for (const query *earlier = state->test->queries; earlier < current(state); earlier++)
        if (has_id_of(wire, earlier))
            return true;
    return false;
}

static void take_datagram(cc_exchange *exchange, dialogue *state, cc_bytes datagram)
{
    if (current(state)->transport != CC_DATAGRAM)
        return;
    if (has_id_of(datagram, current(state))) {
        take_reply(exchange, state, datagram);
        return;
    }
    if (is_for_earlier_query(state, datagram))
        return;
    if (!state->has_stray) {
        state->stray.size = 0;
        put_bytes(&state->stray, datagram);
    }
    state->has_stray = true;
}

static bool is_for_later_query(const dialogue *state, cc_bytes wire)
{
    for (size_t i = state->answered + 1; i < state->sent; i++)
        if (has_id_of(wire, &state->test->queries[i]))
            return !has_id_of(wire, current(state));
    return false;
}

static bool take_early_reply(cc_exchange *exchange, dialogue *state)
{
    if (!next_has(state, state->answered, CONNECTION_PIPELINED)) {
        state->early.size = 0;
        return false;
    }
    for (reader in = read_from(written(&state->early)); in.rest.size > 0;) {
        cc_bytes wire = take_block(&in, LENGTH_SIZE).rest;
        if (has_id_of(wire, current(state))) {
            take_reply(exchange, state, wire);
            return true;
        }
    }
    return false;
}

/* Replies to pipelined queries may come in any order (RFC 7766, 7). */
static void take_from_stream(cc_exchange *exchange, dialogue *state, cc_bytes wire)
{
    /* A transfer goes on over several messages. */
    if (current(state)->connection != CONNECTION_NEW && is_for_earlier_query(state, wire))
        return;
    if (is_for_later_query(state, wire)) {
        put_block(&state->early, LENGTH_SIZE, wire);
        return;
    }
    take_reply(exchange, state, wire);
    while (take_early_reply(exchange, state))
        continue;
}

size_t dialogue_on_data(cc_exchange *exchange, int channel, cc_bytes data)
{
    dialogue *state = host->state(exchange);
    if (channel == STREAM) {
        reader in = read_from(data);
        cc_bytes wire = take_block(&in, LENGTH_SIZE).rest;
        if (in.failed)
            return 0;
        take_from_stream(exchange, state, wire);
        return LENGTH_SIZE + wire.size;
    }
    if (channel == PROBES) {
        state->probes_answered++;
        host->set_timer(exchange, PROBE_TIMER, PROBE_SPACING_US);
    } else {
        take_datagram(exchange, state, data);
    }
    return data.size;
}

void dialogue_on_timer(cc_exchange *exchange, int timer)
{
    dialogue *state = host->state(exchange);
    if (timer == PAUSE_TIMER) {
        host->restart_clock(exchange);
        write_on(exchange, state);
        return;
    }
    if (state->probes_answered >= PROBES_FOR_SILENCE) {
        if (state->has_stray)
            take_reply(exchange, state, written(&state->stray));
        else
            host->finish(exchange, CC_TIMEOUT);
        return;
    }
    open_once(exchange, PROBES, &state->probe_open);
    host->send(exchange, PROBES, LITERAL(PROBE));
}

void dialogue_on_end(cc_exchange *exchange)
{
    dialogue *state = host->state(exchange);
    if (state->responses.size > 0) {
        put_bytes(&state->responses, LITERAL("]"));
        host->observe_json(exchange, "responses", written(&state->responses));
    }
    writer_free(&state->responses);
    writer_free(&state->stray);
    writer_free(&state->early);
}
