/* The QUIC driver: one connection for the case, and control connections to prove silence.
 *
 * When the case's connection has stood still for a spell, an unchanged exchange runs beside it. The
 * target has had time to answer once two of those, one after the other, have succeeded. */
#include "embedded.h"
#include "identity.h"
#include "mutate.h"
#include "observation.h"
#include "receiving.h"
#include "sending.h"

/* A connection's number is that of its datagram channel and of its timer. */
enum { TESTED, CONTROL, CONNECTIONS };
enum { FIRST_COMMAND_CHANNEL = CONNECTIONS };
enum { QUIET_TIMER = CONNECTIONS, NEXT_TRY_TIMER, LAST_CHANCE_TIMER };
enum { PROOFS_OF_SILENCE = 2, MAX_TRIES = 4, DEFAULT_QUIET_MS = 70, TIMEOUT_MS = 20000 };
enum { MAX_WAIT_US = 1000000 };

typedef struct exchange_state {
    const plan *plan;
    ticket ticket;
    connection connections[CONNECTIONS];
    unsigned progress_seen, proofs, tries;
    uint64_t quiet_us, began_us;
} exchange_state;

/* How long servers have lately taken to begin their answers. Controls would only add to the queue
 * of a busy one, so the first spell grows with this. It never decides a result. */
static _Thread_local uint64_t usual_wait_us;

static void load(const cc_host *engine)
{
    keep_host(engine);
    suites_load();
}

static void start_client(cc_exchange *exchange, int number)
{
    uint16_t port = host->listen(exchange, number, "client", CC_DATAGRAM);
    if (port == 0) {
        host->finish(exchange, CC_INCONCLUSIVE);
        return;
    }
    cc_value *values = host->new_object();
    host->set(values, "server_port", host->new_integer(port));
    host->set(values, "public_key_sha256", host->new_text(identity_pin()));
    host->run(exchange, FIRST_COMMAND_CHANNEL + number, "client", values);
}

static void open_connection(cc_exchange *exchange, int number, const plan *what)
{
    exchange_state *state = host->state(exchange);
    if (what->tests_client)
        start_client(exchange, number);
    else
        host->connect(exchange, number, "server", CC_DATAGRAM);
    connection_open(&state->connections[number], exchange, number, what,
                    what->script.resumes ? &state->ticket : NULL);
}

static void close_connection(cc_exchange *exchange, exchange_state *state, int number)
{
    connection *c = &state->connections[number];
    if (!c->plan)
        return;
    if (c->plan->tests_client)
        host->close(exchange, FIRST_COMMAND_CHANNEL + number);
    connection_close(c);
    host->cancel_timer(exchange, number);
    host->close(exchange, number);
}

/* A case with 0-RTT packets first gets a ticket on a connection of its own. */
static void begin_try(cc_exchange *exchange, exchange_state *state)
{
    bool needs_ticket = state->plan->script.resumes && !state->ticket.suite;
    const plan *what = needs_ticket ? plan_for_ticket() : state->plan;
    connection_close(&state->connections[TESTED]);
    state->progress_seen = state->proofs = 0;
    state->tries++;
    state->began_us = host->now();
    open_connection(exchange, TESTED, what);
    if (!what->tests_client) /* a client's first spell starts with its hello */
        host->set_timer(exchange, QUIET_TIMER, larger(state->quiet_us, 3 * usual_wait_us));
}

static void try_again_later(cc_exchange *exchange, exchange_state *state)
{
    close_connection(exchange, state, CONTROL);
    host->close(exchange, TESTED);
    host->cancel_timer(exchange, TESTED);
    host->cancel_timer(exchange, QUIET_TIMER);
    host->set_timer(exchange, NEXT_TRY_TIMER, state->quiet_us << state->tries);
}

static void start(cc_exchange *exchange, const void *prepared)
{
    const plan *what = prepared;
    if (what->changes_tested_party) {
        host->finish(exchange, CC_UNSUPPORTED);
        return;
    }
    exchange_state *state = host->state(exchange);
    int64_t quiet_ms = host->integer(host->member(host->target_settings(exchange), "quiet_ms"), 0);
    state->quiet_us = 1000 * (uint64_t)(quiet_ms > 0 ? quiet_ms : DEFAULT_QUIET_MS);
    state->plan = what;
    begin_try(exchange, state);
    host->set_timer(exchange, LAST_CHANCE_TIMER, (TIMEOUT_MS - 1000) * UINT64_C(1000));
}

/* Such a connection says nothing about its case until the target has closed it or is proved quiet.
 */
static bool awaits_silence(const connection *tested)
{
    return tested->plan->script.is_the_cases || tested->plan->wants_ticket;
}

/* `otherwise` is the outcome if the target has not answered, and the fault is not ours. */
static void conclude(cc_exchange *exchange, const connection *tested, cc_outcome otherwise)
{
    host->finish(exchange, lacks_early_data(tested)   ? CC_UNSUPPORTED
                           : why_inconclusive(tested) ? CC_INCONCLUSIVE
                           : has_spoken(tested)       ? CC_ANSWERED
                                                      : otherwise);
}

/* Once the target has begun to answer, it gets the time to resend a packet that was lost. */
static uint64_t spell_after_progress(const exchange_state *state)
{
    return larger(state->quiet_us, 2 * connection_patience_us(&state->connections[TESTED]));
}

static void note_wait(uint64_t wait_us)
{
    usual_wait_us = (3 * usual_wait_us + smaller(wait_us, MAX_WAIT_US)) / 4;
}

static void resume_session(cc_exchange *exchange, exchange_state *state)
{
    tls *first = &state->connections[TESTED].tls;
    state->ticket = first->issued;
    first->issued = (ticket){0};
    close_connection(exchange, state, CONTROL);
    close_connection(exchange, state, TESTED);
    state->tries--;
    begin_try(exchange, state);
}

static void review_tested(cc_exchange *exchange, exchange_state *state)
{
    connection *tested = &state->connections[TESTED];
    /* A reset may still follow the response. */
    if (streams_answered(&tested->streams) && !tested->probe_below && !has_answered(tested))
        connection_probe(tested, true);
    /* That is how a server sheds load, so it is an answer only if it keeps coming. */
    bool failed_by_chance = tested->closed && missed_its_steps(tested);
    if ((claims_to_be_busy(tested) || failed_by_chance) && state->tries < MAX_TRIES) {
        try_again_later(exchange, state);
    } else if (tested->tls.issued.suite) {
        resume_session(exchange, state);
    } else if (has_answered(tested) || tested->reset ||
               (lacks_early_data(tested) && tested->plan == state->plan)) {
        conclude(exchange, tested, CC_CLOSED);
    } else if (tested->progress != state->progress_seen) {
        if (state->progress_seen == 0 && !tested->plan->tests_client)
            note_wait(host->now() - state->began_us);
        state->progress_seen = tested->progress;
        state->proofs = 0;
        close_connection(exchange, state, CONTROL);
        host->set_timer(exchange, QUIET_TIMER, spell_after_progress(state));
    }
}

static void end_control(cc_exchange *exchange, exchange_state *state)
{
    bool succeeded = has_succeeded(&state->connections[CONTROL]);
    close_connection(exchange, state, CONTROL);
    state->proofs = succeeded ? state->proofs + 1 : 0;
    connection *tested = &state->connections[TESTED];
    if (state->proofs < (connection_may_have_lost(tested) ? 2 : 1) * PROOFS_OF_SILENCE) {
        host->set_timer(exchange, QUIET_TIMER, succeeded ? state->quiet_us / 2 : state->quiet_us);
        return;
    }
    usual_wait_us /= 2; /* or a row of silent cases would keep a stale figure */
    if (connection_go_on(tested))
        review_tested(exchange, state);
    else if (missed_its_steps(tested) && state->tries < MAX_TRIES)
        try_again_later(exchange, state);
    else
        conclude(exchange, tested, CC_TIMEOUT);
}

static void review(cc_exchange *exchange, exchange_state *state, int number)
{
    const connection *c = &state->connections[number];
    if (number == TESTED)
        review_tested(exchange, state);
    else if (has_answered(c) || c->reset)
        end_control(exchange, state);
}

static size_t on_data(cc_exchange *exchange, int channel, cc_bytes data)
{
    exchange_state *state = host->state(exchange);
    if (channel < FIRST_COMMAND_CHANNEL) {
        receive_datagram(&state->connections[channel], data);
        review(exchange, state, channel);
    }
    return data.size;
}

/* A client's last datagram may be read after its exit, so an exit after its hello decides nothing.
 * One before it can mean that a stray datagram took the channel. */
static void on_close(cc_exchange *exchange, int channel, cc_close_reason reason UNUSED,
                     cc_bytes unused UNUSED)
{
    exchange_state *state = host->state(exchange);
    const connection *tested = &state->connections[TESTED];
    bool left_before_hello = channel == FIRST_COMMAND_CHANNEL + TESTED && tested->progress == 0;
    if (left_before_hello && state->tries < MAX_TRIES)
        try_again_later(exchange, state);
    else if (!tested->plan->tests_client && awaits_silence(tested))
        host->finish(exchange, CC_CLOSED);
    else if (left_before_hello || !tested->plan->tests_client)
        conclude(exchange, tested, CC_CLOSED);
}

static void on_timer(cc_exchange *exchange, int timer)
{
    exchange_state *state = host->state(exchange);
    connection *tested = &state->connections[TESTED];
    if (timer == QUIET_TIMER) {
        if (tested->confirmed && tested->plan->script.is_the_cases)
            connection_probe(tested, state->proofs == 0);
        if (host->recording(exchange))
            host->explain(exchange, "no progress: starting a control connection", (cc_bytes){0});
        open_connection(exchange, CONTROL, plan_control(tested->plan));
    } else if (timer == NEXT_TRY_TIMER) {
        ticket_free(&state->ticket); /* it may be good only once */
        begin_try(exchange, state);
    } else if (timer == LAST_CHANCE_TIMER) {
        /* The engine's deadline would call this the target's silence. */
        if (!awaits_silence(tested) && (why_inconclusive(tested) || has_succeeded(tested)))
            conclude(exchange, tested, CC_TIMEOUT);
    } else if (state->connections[timer].plan) {
        send_again(&state->connections[timer]);
        review(exchange, state, timer);
    }
}

static void on_end(cc_exchange *exchange)
{
    exchange_state *state = host->state(exchange);
    if (state->connections[TESTED].plan)
        observe_connection(&state->connections[TESTED]);
    connection_close(&state->connections[TESTED]);
    connection_close(&state->connections[CONTROL]);
    ticket_free(&state->ticket);
}

const cc_driver cornercase_driver = {
    .size = sizeof(cc_driver),
    .interface_version = CC_INTERFACE_VERSION,
    .timeout_ms = TIMEOUT_MS,
    .name = "quic",
    .summary = "QUIC with changed TLS 1.3 hellos, packets and frames, and HTTP/3",
    .case_schema = case_schema_json,
    .observation_schema = observation_schema_json,
    .controls = controls_json,
    .ping = "{\"test_id\": \"ping\", \"tested_party\": \"server\", \"mutations\": []}",
    .state_size = sizeof(exchange_state),
    .load = load,
    .prepare = plan_prepare,
    .start = start,
    .on_data = on_data,
    .on_close = on_close,
    .on_timer = on_timer,
    .on_end = on_end,
    .usual_port = 443,
    .mutate = mutate_case,
    .worth_sending = is_worth_sending,
};
