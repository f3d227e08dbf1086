#include "embedded.h"
#include "faults.h"
#include "mutate.h"
#include "observation.h"

enum { SERVER, PATIENCE };
enum { PATIENCE_MICROSECONDS = 100000, LONGEST_PATH = 4096, MAX_EXTRA_CONTENT = 1 << 20 };

typedef struct {
    const request *sent;
    answer given;
    bool is_settled; /* the rest can show a fault, but cannot change the outcome */
    bool has_asked_for_end, heard_lately;
} transaction;

static void start(cc_exchange *exchange, const void *prepared)
{
    transaction *state = host->state(exchange);
    state->sent = prepared;
    host->connect(exchange, SERVER, "server", CC_STREAM);
    host->send(exchange, SERVER, state->sent->wire);
    if (state->sent->half_close)
        host->half_close(exchange, SERVER);
}

static void conclude(cc_exchange *exchange, const transaction *state, cc_outcome outcome)
{
    if (outcome == CC_ANSWERED)
        observe_answer(exchange, state->sent, &state->given);
    else if (state->given.reply.status)
        host->note(exchange, "last_status", host->new_integer(state->given.reply.status));
    if (state->given.has_head)
        find_faults(exchange, state->sent, &state->given);
    host->finish(exchange, outcome);
}

/* The server's close then proves that it had nothing more to send. */
static void ask_for_end(cc_exchange *exchange, transaction *state)
{
    state->has_asked_for_end = true;
    host->half_close(exchange, SERVER);
}

static bool opens_tunnel(const transaction *state)
{
    int status = state->given.reply.status;
    return status == 101 || (state->sent->is_connect && status / 100 == 2);
}

static bool announces_close(const answer *given)
{
    return same_but_for_case(field_value(answer_final_head(given), "connection"), LITERAL("close"));
}

static void after_reading(cc_exchange *exchange, transaction *state)
{
    const answer *given = &state->given;
    bool is_complete = answer_is_complete(given);
    size_t largest = state->sent->largest_file;
    if (!state->is_settled &&
        (given->reply.status / 100 != 2 || given->reply.stage >= AT_TRAILER ||
         (given->content.size > largest && given->content.size > LONGEST_PATH))) {
        state->is_settled = true;
        host->restart_clock(exchange);
    }
    /* After any other request, what follows may be the answer to its rest. */
    if (given->has_surplus || opens_tunnel(state) || (is_complete && !state->sent->is_lone) ||
        given->content.size > largest + MAX_EXTRA_CONTENT)
        conclude(exchange, state, CC_ANSWERED);
    else if (is_complete && !announces_close(given))
        ask_for_end(exchange, state);
}

static size_t on_data(cc_exchange *exchange, int channel UNUSED, cc_bytes data)
{
    transaction *state = host->state(exchange);
    answer *given = &state->given;
    bool had_head = given->has_head;
    cc_bytes rest = data;
    for (size_t used = 1; used && rest.size && !answer_is_complete(given);
         rest = rest_from(rest, used))
        used = answer_read(given, rest, state->sent->is_head || opens_tunnel(state));
    state->heard_lately = had_head;
    if (answer_is_complete(given) && !given->has_head) {
        conclude(exchange, state, CC_ANSWERED);
    } else if (rest.size > MAX_LINE_SIZE && !answer_is_complete(given) && !state->is_settled) {
        finish_inconclusive(exchange, LINE_TOO_LONG);
    } else if (given->has_head) {
        given->has_surplus =
            answer_is_complete(given) && rest.size && state->sent->is_lone && !opens_tunnel(state);
        if (!had_head)
            host->set_timer(exchange, PATIENCE, PATIENCE_MICROSECONDS);
        after_reading(exchange, state);
    }
    return data.size - rest.size;
}

/* Only a server that stalls inside its response, or that ignores our close, gets here. */
static void on_timer(cc_exchange *exchange, int timer UNUSED)
{
    transaction *state = host->state(exchange);
    bool may_ask = state->sent->is_lone && !state->has_asked_for_end && !state->heard_lately;
    state->heard_lately = false;
    if (may_ask)
        ask_for_end(exchange, state);
    if (state->is_settled && !may_ask)
        conclude(exchange, state, CC_ANSWERED);
    else
        host->set_timer(exchange, PATIENCE, PATIENCE_MICROSECONDS);
}

static void on_close(cc_exchange *exchange, int channel UNUSED, cc_close_reason reason,
                     cc_bytes unused UNUSED)
{
    transaction *state = host->state(exchange);
    answer *given = &state->given;
    bool ends_content = given->reply.stage == IN_BODY_UNTIL_CLOSE;
    if (ends_content)
        given->reply.stage = COMPLETE;
    /* A reset can lose what the server did send, and a case's own close may have stopped it. */
    given->is_cut_short = !answer_is_complete(given) && reason == CC_END_OF_STREAM &&
                          state->sent->is_lone && !state->sent->half_close;
    conclude(exchange, state, state->is_settled || ends_content ? CC_ANSWERED : CC_CLOSED);
}

static void on_end(cc_exchange *exchange)
{
    answer_free(&((transaction *)host->state(exchange))->given);
}

const cc_driver cornercase_driver = {
    .size = sizeof(cc_driver),
    .interface_version = CC_INTERFACE_VERSION,
    .timeout_ms = 2000,
    .name = "http",
    .summary = "HTTP/1.x requests to static file servers",
    .case_schema = case_schema_json,
    .observation_schema = observation_schema_json,
    .controls = controls_json,
    .ping = "{\"uri\": {\"authority\": \"example.test\", \"path\": \"/cornercase-ping\"}, "
            "\"expect\": [{\"status_code\": {\"max\": 499}}]}",
    .state_size = sizeof(transaction),
    .load = keep_host,
    .prepare = request_prepare,
    .start = start,
    .on_data = on_data,
    .on_close = on_close,
    .on_timer = on_timer,
    .on_end = on_end,
    .usual_port = 80,
    .mutate = mutate_request,
    .worth_sending = request_is_complete,
};
