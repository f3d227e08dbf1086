#include "embedded.h"
#include "mailbox.h"
#include "mutate.h"

enum { TURN_US = 3000 };

typedef struct {
    const smtp_plan *plan;
    dialogue talk;
    mailbox *box; /* if the case observes mail */
} session;

/* Mail does not say which case sent it, so such cases take turns on a server. */
static void take_turn(cc_exchange *exchange, session *state)
{
    switch (host->serve_greeting(exchange, "mailbox", FIRST_PEER, PEER_CHANNELS)) {
    case CC_TAKEN:
        host->restart_clock(exchange);
        host->set_timer(exchange, MAIL_TIMER, TURN_US);
        break;
    case CC_NO_ROLE:
        host->note(exchange, "reason", host->new_text("the target has no role \"mailbox\""));
        host->finish(exchange, CC_UNSUPPORTED);
        break;
    case CC_SERVING:
        for (int channel = MARKER; channel < CC_MAX_CHANNELS; channel++)
            host->leave_unrecorded(exchange, channel);
        state->box = mailbox_new(exchange, &state->talk, state->plan);
    }
}

static void start(cc_exchange *exchange, const void *prepared)
{
    session *state = host->state(exchange);
    state->plan = prepared;
    if (state->plan->observed & MAIL)
        take_turn(exchange, state);
    else
        dialogue_start(exchange, &state->talk, state->plan);
}

static void finish_if_over(cc_exchange *exchange, session *state)
{
    const dialogue *talk = &state->talk;
    if (talk->stage != OVER)
        return;
    if (state->box && talk->outcome != CC_UNSUPPORTED)
        mailbox_collect(exchange, state->box);
    else
        host->finish(exchange, talk->outcome);
}

static size_t on_data(cc_exchange *exchange, int channel, cc_bytes data)
{
    session *state = host->state(exchange);
    if (channel != SERVER)
        return mailbox_on_data(exchange, state->box, channel, data);
    size_t used = dialogue_on_data(exchange, &state->talk, data);
    finish_if_over(exchange, state);
    return used;
}

static void on_open(cc_exchange *exchange, int channel)
{
    session *state = host->state(exchange);
    if (channel == SERVER)
        dialogue_on_open(exchange, &state->talk);
    else
        mailbox_on_open(exchange, state->box, channel);
    finish_if_over(exchange, state);
}

static void on_close(cc_exchange *exchange, int channel, cc_close_reason reason,
                     UNUSED cc_bytes unused)
{
    session *state = host->state(exchange);
    if (channel == SERVER)
        dialogue_on_close(exchange, &state->talk, reason);
    else
        mailbox_on_close(exchange, state->box, channel);
    finish_if_over(exchange, state);
}

static void on_timer(cc_exchange *exchange, int timer)
{
    session *state = host->state(exchange);
    if (timer == DIALOGUE_TIMER)
        dialogue_on_timer(exchange, &state->talk);
    else if (state->box)
        mailbox_on_timer(exchange, state->box);
    else
        take_turn(exchange, state);
    finish_if_over(exchange, state);
}

static void on_end(cc_exchange *exchange)
{
    session *state = host->state(exchange);
    if (state->box)
        mailbox_free(exchange, state->box);
    dialogue_end(exchange, &state->talk);
}

const cc_driver cornercase_driver = {
    .size = sizeof(cc_driver),
    .interface_version = CC_INTERFACE_VERSION,
    .timeout_ms = 3000,
    .name = "smtp",
    .summary = "SMTP sessions, and the mail that they deliver",
    .case_schema = case_schema_json,
    .observation_schema = observation_schema_json,
    .controls = "[{\"commands\": [\"EHLO client.example.test\", \"MAIL FROM:<user@example.test>\", "
                "\"RCPT TO:<user@example.test>\"], \"expect\": [{\"code\": 250}]}]",
    .ping = "{\"commands\": [], \"expect\": [{\"code\": 220}]}",
    .state_size = sizeof(session),
    .load = keep_host,
    .prepare = prepare,
    .start = start,
    .on_data = on_data,
    .on_close = on_close,
    .on_open = on_open,
    .on_timer = on_timer,
    .on_end = on_end,
    .usual_port = 25,
    .mutate = mutate,
    .worth_sending = worth_sending,
};
