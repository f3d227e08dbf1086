/* The http2 driver: its channels and the engine's callbacks. session.h says how a case runs. */
#include "embedded.h"
#include "hpack.h"
#include "session.h"

#include <stdlib.h>

enum { TIMEOUT_MS = 8000 };

static bool is_all_tls(cc_exchange *exchange)
{
    return host->boolean(host->member(host->target_settings(exchange), "tls"), false);
}

static void dial(cc_exchange *exchange, int channel, bool over_tls, const char *protocol)
{
    host->connect(exchange, channel, over_tls && !is_all_tls(exchange) ? "tls" : "server",
                  CC_STREAM);
    if (over_tls)
        host->start_tls(exchange, channel, &(cc_tls){AUTHORITY, protocol});
}

static void send_control(cc_exchange *exchange)
{
    writer out = WRITER(256), block = WRITER(128);
    put_opening(&out, &(h2_plan){0});
    put_request_head(&block, LITERAL("GET"), is_all_tls(exchange) ? "https" : "http",
                     LITERAL(OWN_PATH "control"));
    put_frame(&out, &(frame){.type = HEADERS, .flags = END_STREAM | END_HEADERS, .stream = 1}, -1,
              written(&block));
    dial(exchange, CONTROL, is_all_tls(exchange), "h2");
    host->send(exchange, CONTROL, written(&out));
}

static bool read_control(cc_bytes data, size_t *used)
{
    reader in = read_from(data);
    frame next = take_frame(&in);
    *used = in.failed ? 0 : data.size - in.rest.size;
    return !in.failed && (next.type == HEADERS || next.type == RST_STREAM || next.type == GOAWAY);
}

static const control_form http2_control = {send_control, read_control};

static size_t on_data(cc_exchange *exchange, int channel, cc_bytes data)
{
    session *state = host->state(exchange);
    if (channel == CLIENT)
        return read_frames(exchange, state, data);
    if (channel >= FIRST_PEER) {
        if (upstream_hear(state->upstream, channel, data))
            on_progress(exchange, state);
        return data.size;
    }
    size_t used = silence_read(exchange, &state->proof, data);
    if (is_proved(&state->proof))
        on_silence(exchange, state);
    return used;
}

static void observe_alpn(cc_exchange *exchange, cc_bytes chosen)
{
    host->observe(exchange, "alpn", chosen.size ? host->new_bytes(chosen) : host->new_null());
    host->finish(exchange, CC_ANSWERED);
}

static void on_close(cc_exchange *exchange, int channel, cc_close_reason reason,
                     UNUSED cc_bytes unused)
{
    session *state = host->state(exchange);
    if (reason == CC_TLS_FAILED && state->plan->alpn) {
        observe_alpn(exchange, (cc_bytes){0});
    } else if (reason == CC_REFUSED || (channel == CONTROL && state->has_ended) ||
               (channel == CLIENT && state->wait <= GREETING)) {
        host->finish(exchange, CC_CLOSED);
    } else if (channel == CONTROL) {
        silence_on_close(exchange, &state->proof);
    } else if (channel == CLIENT) {
        end_case(exchange, state, IS_CLOSED);
    } else if (upstream_hear(state->upstream, channel, (cc_bytes){0})) {
        on_progress(exchange, state);
    }
}

static void on_open(cc_exchange *exchange, int channel)
{
    session *state = host->state(exchange);
    if (channel != CLIENT || state->wait)
        return;
    cc_bytes chosen = host->tls_protocol(exchange, CLIENT);
    if (state->plan->alpn)
        observe_alpn(exchange, chosen);
    else if (same_bytes(chosen, LITERAL("h2")))
        send_opening(exchange, state);
    else
        finish_inconclusive(exchange, "the server did not choose h2 by ALPN");
}

static void take_turn(cc_exchange *exchange, session *state)
{
    const h2_plan *what = state->plan;
    if (!upstream_take_turn(exchange, &what->for_upstream, &state->upstream))
        return;
    state->seen.by_proxy = state->upstream;
    /* The upstream has too few channels for a connection to each stream. */
    if (state->upstream && what->opens_many_streams) {
        host->note(exchange, "reason",
                   host->new_text("the case opens too many streams for a proxy"));
        host->finish(exchange, CC_UNSUPPORTED);
        return;
    }
    bool over_tls = what->needs_tls || is_all_tls(exchange);
    state->script = over_tls ? &what->over_tls : &what->in_clear;
    dial(exchange, CLIENT, over_tls, what->alpn ? what->alpn : "h2");
    if (!over_tls)
        send_opening(exchange, state);
}

static void start(cc_exchange *exchange, const void *prepared)
{
    session *state = host->state(exchange);
    *state = (session){.plan = prepared, .owes_size = true, .proof.form = &http2_control};
    connection_begin(&state->link);
    state->seen.link = &state->link;
    host->leave_unrecorded(exchange, CONTROL);
    take_turn(exchange, state);
}

static void on_timer(cc_exchange *exchange, int timer)
{
    session *state = host->state(exchange);
    if (timer == TURN_TIMER) {
        take_turn(exchange, state);
    } else if (timer == LINGER_TIMER) {
        add_fault(&state->link, (breach){.rule = LIVES_AFTER_ERROR});
        end_case(exchange, state, IS_SILENT);
    } else if (silence_on_timer(exchange, &state->proof)) {
        on_silence(exchange, state);
    }
}

static void on_end(cc_exchange *exchange)
{
    session *state = host->state(exchange);
    connection_free(&state->link);
    upstream_free(state->upstream);
    free(state->seen.arrived.items);
}

const cc_driver cornercase_driver = {
    .size = sizeof(cc_driver),
    .interface_version = CC_INTERFACE_VERSION,
    .timeout_ms = TIMEOUT_MS,
    .name = "http2",
    .summary = "HTTP/2 frames, HPACK and messages, on servers and proxies",
    .case_schema = case_schema_json,
    .observation_schema = observation_schema_json,
    .controls = controls_json,
    .ping = "{\"frames\": [{\"request\": {}}], \"expect\": [{\"status\": {\"min\": 200}}]}",
    .state_size = sizeof(session),
    .load = keep_host,
    .prepare = prepare_frames,
    .start = start,
    .on_data = on_data,
    .on_close = on_close,
    .on_open = on_open,
    .on_timer = on_timer,
    .on_end = on_end,
    .reproduce = reproduce_frames,
    .usual_port = 80,
    .mutate = mutate_frames,
    .worth_sending = has_few_waits,
};
