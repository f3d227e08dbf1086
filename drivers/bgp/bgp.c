#include "embedded.h"
#include "exchange.h"
#include "mutate.h"

static const void *prepare(cc_plan *plan, const cc_value *test_case)
{
    const script *lines = write_script(plan, test_case);
    /* Routers that keep running must take a peer back at once, which can change their
     * configuration. That counts as a rewrite, so findings are confirmed without it. Not every
     * router removes private numbers for a peer that is configured so. */
    bool reused = !host->boolean(host->member(test_case, "removePrivateAS"), false) &&
                  host->rewrite_number(plan) != 0;
    set_up_routers(plan, test_case, &lines->nodes, lines->families);
    host->setup_value(plan, "reused", host->new_boolean(reused));
    host->share_with(plan, NULL);
    if (reused)
        host->allow_reuse(plan);
    return lines;
}

static void start(cc_exchange *exchange, const void *prepared)
{
    state *run = host->state(exchange);
    run->exchange = exchange;
    run->lines = prepared;
    run->earlier_cases = host->earlier_cases(exchange);
    run->is_clean = run->earlier_cases == 0;
    run->undecided[R2] = run->undecided[R3] = true;
    for (session_id id = 0; id < SESSION_COUNT; id++)
        if (peer_of(id) != MARKER_PEER && !run->lines->nodes.has[peer_of(id)])
            run->sessions[id].stage = DOWN;
    keep_speakers_alive(run);
    run->began_at = host->now();
    dial_sessions(run);
}

static node router_at(int table_channel)
{
    return table_channel == TABLE_CHANNEL(R2) ? R2 : R3;
}

static size_t on_data(cc_exchange *exchange, int channel, cc_bytes data)
{
    state *run = host->state(exchange);
    if (channel >= SESSION_COUNT)
        return table_receive(run, router_at(channel), data);
    size_t used = session_receive(run, channel, data);
    watch_for_stall(run);
    advance(run);
    return used;
}

static void on_close(cc_exchange *exchange, int channel, cc_close_reason reason, cc_bytes unused)
{
    state *run = host->state(exchange);
    if (channel < SESSION_COUNT) {
        session_closed(run, channel);
        advance(run);
    } else if (reason == CC_END_OF_STREAM && !has_routes_on_request(run)) {
        table_arrived(run, router_at(channel), unused);
    } else {
        finish_inconclusive(run->exchange, "the target's routes command failed");
    }
}

static void on_timer(cc_exchange *exchange, int timer)
{
    state *run = host->state(exchange);
    if (timer == REDIAL_TIMER) {
        dial_again(run);
    } else if (timer == KEEPALIVE_TIMER) {
        keep_speakers_alive(run);
    } else if (timer == NUDGE_TIMER) {
        nudge_routers(run);
        advance(run);
    } else if (timer == WAIT_TIMER) {
        read_tables(run);
    } else if (timer == QUERY_TIMER) {
        await_tables(run);
    } else if (timer == STALL_TIMER) {
        on_stall(run);
    } else {
        host->finish(exchange, CC_CLOSED);
    }
}

static void on_end(cc_exchange *exchange)
{
    state *run = host->state(exchange);
    if (run->lines)
        note_what_is_awaited(run);
    /* Otherwise a router that offers the feature and then hangs up would be `unsupported`. */
    if (run->lines && run->lines->asks_for_offer && run->sessions[R1_TO_R2].open.size > 0)
        observe_open(run);
    for (session_id id = 0; id < SESSION_COUNT; id++)
        session_clear(&run->sessions[id]);
    for (node router = R2; router <= R3; router++)
        table_clear(&run->tables[router]);
}

const cc_driver cornercase_driver = {
    .size = sizeof(cc_driver),
    .interface_version = CC_INTERFACE_VERSION,
    .timeout_ms = 10000, /* for each step */
    .name = "bgp",
    .summary = "BGP-4 with confederations, route reflection and IPv6, across two real routers",
    .case_schema = case_schema_json,
    .observation_schema = observation_schema_json,
    .controls = controls_json,
    .state_size = sizeof(state),
    .load = keep_host,
    .prepare = prepare,
    .start = start,
    .on_data = on_data,
    .on_close = on_close,
    .on_timer = on_timer,
    .on_end = on_end,
    .usual_port = 179,
    .mutate = mutate_case,
    .worth_sending = is_worth_sending,
};
