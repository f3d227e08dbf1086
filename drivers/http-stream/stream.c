/* The http-stream driver: it sends a case's bytes, and learns when the server is done with them.
 *
 * A server is done when it closes, or when it answers a last request of the driver's own, or when
 * its silence is proved. */
#include "embedded.h"
#include "mutate.h"
#include "observation.h"
#include "silence.h"
#include "upstream.h"

#include <stdlib.h>

#define STOPS_SHORT "a response stops short of its end"

enum { TIMEOUT_MS = 8000, LONGEST_RESPONSE_US = 3000000 };

typedef struct session {
    const plan *plan;
    size_t pieces_sent;
    answers got;
    uint64_t response_began_us; /* 0 if nothing has come since the last answer or silence */
    bool sent_last, spares_last;
    size_t answers_before_last;
    bool has_ended; /* only a last control is awaited */
    ending ending;
    silence proof;
    upstream *upstream; /* NULL unless the target is a proxy */
} session;

static doubt doubt_of_silence(const session *state)
{
    const answer *last = last_answer(&state->got);
    if (last->status == 101)
        return EXPECTED;
    if (last->status >= 400)
        return LIKELY;
    if (state->got.count < state->plan->pieces[state->pieces_sent - 1].answers_due ||
        state->sent_last || last->says_close || !is_between_answers(&state->got))
        return UNEXPECTED;
    /* A server may refuse an odd request before it has all of it. */
    bool odd = state->plan->traits & ~VALID_TRAITS & ~TRAIT(CUT_SHORT);
    return (odd || state->plan->script_count) && state->pieces_sent == state->plan->piece_count
               ? LIKELY
               : EXPECTED;
}

static bool may_send_last(const session *state)
{
    const answer *last = last_answer(&state->got);
    return !state->sent_last && !state->spares_last && state->plan->ends_whole &&
           !state->plan->script_count && state->pieces_sent == state->plan->piece_count &&
           state->got.count >= state->plan->request_count && is_between_answers(&state->got) &&
           !last->says_close && last->status < 400 && last->status != 101;
}

static void await_progress(cc_exchange *exchange, session *state)
{
    if (may_send_last(state)) {
        host->send(exchange, CLIENT, LITERAL(LAST_REQUEST));
        state->sent_last = true;
        state->answers_before_last = state->got.count;
    }
    doubt needed = doubt_of_silence(state);
    if (state->upstream && upstream_withholds(state->upstream))
        needed = state->upstream->relays ? LIKELY : EXPECTED;
    silence_await(exchange, &state->proof, needed,
                  state->plan->pieces[state->pieces_sent - 1].bytes.size);
}

static void send_piece(cc_exchange *exchange, session *state)
{
    const plan *what = state->plan;
    state->sent_last = what->with_last_request.size && !state->spares_last;
    host->send(exchange, CLIENT,
               state->sent_last ? what->with_last_request : what->pieces[state->pieces_sent].bytes);
    state->pieces_sent++;
    await_progress(exchange, state);
}

static void begin(cc_exchange *exchange, session *state)
{
    host->connect(exchange, CLIENT, "server", CC_STREAM);
    send_piece(exchange, state);
}

static void begin_without_last(cc_exchange *exchange, session *state)
{
    answers_free(&state->got);
    state->pieces_sent = state->answers_before_last = 0;
    state->has_ended = false;
    state->response_began_us = 0;
    state->spares_last = true;
    if (state->upstream)
        upstream_clear(state->upstream);
    host->restart_clock(exchange);
    begin(exchange, state);
}

/* A server that has lost its place reads the last request as part of the stream. */
static bool last_may_have_disturbed(const session *state, const verdict *found)
{
    const answers *got = &state->got;
    if (got->took_last)
        return found->count && got->count < state->plan->request_count;
    return state->sent_last && got->count > state->answers_before_last &&
           (found->count || got->count > state->plan->request_count);
}

/* No misreading explains silence after an ordinary first request with no content. */
static bool hangs(const session *state, const conduct *seen)
{
    return seen->ending == FALLS_SILENT && !seen->count && state->plan->request_count &&
           state->plan->traits == TRAIT(NO_CONTENT);
}

static void report(cc_exchange *exchange, session *state, const conduct *seen)
{
    /* After a response that is not the driver's, a proxy's deeds do not show its reading. */
    bool is_judged = !state->plan->script_count && !(state->upstream && state->upstream->relays);
    verdict found = is_judged ? judge(state->plan->stream, seen) : (verdict){0};
    if (last_may_have_disturbed(state, &found)) {
        begin_without_last(exchange, state);
        return;
    }
    if (found.count && hangs(state, seen)) {
        host->finish(exchange, CC_TIMEOUT);
        return;
    }
    if (state->upstream)
        upstream_report(state->upstream, &found);
    if (state->plan->script_count)
        observe_responses(exchange, &state->got);
    observe_conduct(exchange, seen);
    observe_faults(exchange, &found, state->plan->stream);
    host->finish(exchange, CC_ANSWERED);
}

static void conclude(cc_exchange *exchange, session *state)
{
    conduct seen = {.count = state->got.count,
                    .ending = state->ending,
                    .in_pieces = state->plan->piece_count > 1};
    deed *deeds = NULL;
    for (size_t i = 0; i < seen.count; i++) {
        deeds = with_room(deeds, i, sizeof *deeds);
        deeds[i] = deed_of(&state->got.items[i]);
    }
    seen.deeds = deeds;
    const char *trouble =
        state->upstream ? upstream_account(state->upstream, &state->got, &seen) : NULL;
    if (trouble)
        finish_inconclusive(exchange, trouble);
    else
        report(exchange, state, &seen);
    free(deeds);
}

static void end(cc_exchange *exchange, session *state, ending how)
{
    state->ending = how;
    state->has_ended = true;
    host->close(exchange, CLIENT);
    /* A close with no word may be a server that is overloaded or dying. */
    bool needs_control = how == CLOSES && !state->got.count;
    /* What a proxy still had to pass on comes in ahead of a control. */
    needs_control |= state->upstream && how == CLOSES;
    if (needs_control) {
        silence_await(exchange, &state->proof, ONE_CONTROL, 0);
        silence_ask(exchange, &state->proof);
    } else {
        conclude(exchange, state);
    }
}

static void on_silence(cc_exchange *exchange, session *state)
{
    const answers *got = &state->got;
    bool in_error_page = got->reply.stage > AT_FIELD && last_answer(got)->status >= 300;
    state->response_began_us = 0;
    if (!state->has_ended)
        host->explain(exchange, "the server is quiet, and serves other connections", (cc_bytes){0});
    if (state->has_ended) {
        conclude(exchange, state);
    } else if (state->upstream && upstream_withholds(state->upstream)) {
        upstream_release(state->upstream);
        await_progress(exchange, state);
    } else if (state->pieces_sent < state->plan->piece_count) {
        host->restart_clock(exchange);
        send_piece(exchange, state);
    } else if (is_between_answers(got) || in_error_page || state->plan->script_count) {
        end(exchange, state, FALLS_SILENT);
    } else {
        finish_inconclusive(exchange, STOPS_SHORT);
    }
}

static size_t read_answers(cc_exchange *exchange, session *state, cc_bytes data)
{
    answers *got = &state->got;
    size_t before = got->count;
    if (!state->response_began_us)
        state->response_began_us = host->now();
    size_t used = answers_read(got, data);
    if (state->upstream)
        upstream_note_relayed(state->upstream, first_bytes(data, used));
    if (got->count > before) {
        state->response_began_us = 0;
        host->restart_clock(exchange);
    } else if (!got->trouble && host->now() - state->response_began_us > LONGEST_RESPONSE_US) {
        got->trouble = "a response does not end";
    }
    if (got->trouble)
        finish_inconclusive(exchange, got->trouble);
    else if (got->took_last)
        end(exchange, state, READS_ON);
    else
        await_progress(exchange, state);
    return used;
}

static void hear_upstream(cc_exchange *exchange, session *state, int channel, cc_bytes data)
{
    if (upstream_hear(state->upstream, channel, data) && !state->has_ended)
        await_progress(exchange, state);
}

static size_t on_data(cc_exchange *exchange, int channel, cc_bytes data)
{
    session *state = host->state(exchange);
    if (channel == CLIENT)
        return read_answers(exchange, state, data);
    if (channel >= FIRST_PEER) {
        hear_upstream(exchange, state, channel, data);
        return data.size;
    }
    size_t used = silence_read(exchange, &state->proof, data);
    if (is_proved(&state->proof))
        on_silence(exchange, state);
    return used;
}

static void on_close(cc_exchange *exchange, int channel, cc_close_reason reason, cc_bytes unused)
{
    session *state = host->state(exchange);
    if (reason == CC_REFUSED || (channel == CONTROL && state->has_ended)) {
        host->finish(exchange, CC_CLOSED);
    } else if (channel == CONTROL) {
        silence_on_close(exchange, &state->proof);
    } else if (channel >= FIRST_PEER) {
        hear_upstream(exchange, state, channel, (cc_bytes){0});
    } else if (!state->plan->script_count &&
               (state->got.reply.stage == AT_FIELD ||
                (state->got.reply.stage == AT_STATUS_LINE && unused.size))) {
        finish_inconclusive(exchange, STOPS_SHORT);
    } else {
        answers_close(&state->got);
        end(exchange, state, CLOSES);
    }
}

static void take_turn(cc_exchange *exchange, session *state)
{
    if (upstream_take_turn(exchange, state->plan, &state->upstream))
        begin(exchange, state);
}

static void start(cc_exchange *exchange, const void *prepared)
{
    session *state = host->state(exchange);
    state->plan = state->got.plan = prepared;
    host->leave_unrecorded(exchange, CONTROL);
    host->explain(exchange, "requests for " OWN_PATH "... are the driver's own", (cc_bytes){0});
    take_turn(exchange, state);
}

static void on_timer(cc_exchange *exchange, int timer)
{
    session *state = host->state(exchange);
    if (timer == TURN_TIMER)
        take_turn(exchange, state);
    else if (silence_on_timer(exchange, &state->proof))
        on_silence(exchange, state);
}

static void on_end(cc_exchange *exchange)
{
    session *state = host->state(exchange);
    answers_free(&state->got);
    upstream_free(state->upstream);
}

const cc_driver cornercase_driver = {
    .size = sizeof(cc_driver),
    .interface_version = CC_INTERFACE_VERSION,
    .timeout_ms = TIMEOUT_MS,
    .name = "http-stream",
    .summary = "What HTTP/1.x application servers and proxies read from a connection",
    .case_schema = case_schema_json,
    .observation_schema = observation_schema_json,
    .controls = controls_json,
    .ping = "{\"stream\": \"GET /ping HTTP/1.1\\r\\nHost: example.test\\r\\n\\r\\n\", "
            "\"expect\": [{\"requests\": [{\"method\": \"GET\"}]}]}",
    .state_size = sizeof(session),
    .load = keep_host,
    .prepare = prepare,
    .start = start,
    .on_data = on_data,
    .on_close = on_close,
    .on_timer = on_timer,
    .on_end = on_end,
    .reproduce = reproduce,
    .usual_port = 80,
    .mutate = mutate_stream,
    .worth_sending = is_worth_the_wait,
};
