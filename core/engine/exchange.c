#include "engine/exchange.h"

#include "base/bytes.h"
#include "base/clock.h"
#include "case/expect.h"
#include "engine/values.h"

#include <stdlib.h>
#include <string.h>

/* What an entry costs a transcript beside its bytes, so that a drip of them is bounded too. */
enum { ENTRY_COST = 64 };

struct driver_timer {
    cc_exchange *exchange;
    int number;
    struct event *event;
};

static void end_soon(cc_exchange *exchange, outcome kind)
{
    if (exchange->outcome != OUTCOME_NONE)
        return;
    exchange->outcome = kind;
    event_active(exchange->end_event, EV_TIMEOUT, 0);
}

static void set_member(json_t **object, const char *key, json_t *value)
{
    if (!*object)
        *object = json_object();
    json_object_set_new(*object, key, value);
}

void exchange_give_up(cc_exchange *exchange, outcome kind, const char *reason)
{
    if (exchange->outcome == OUTCOME_NONE)
        set_member(&exchange->notes, "reason", text_to_json(reason));
    end_soon(exchange, kind);
}

void exchange_after_crash(cc_exchange *exchange)
{
    guard_stop_run(exchange->calls->name, exchange->order.plan->test_case);
    exchange_give_up(exchange, OUTCOME_ERROR, "the driver crashed");
    exchange->outcome = OUTCOME_ERROR;
}

void exchange_record(cc_exchange *exchange, int channel, const char *event, const char *text,
                     cc_bytes bytes)
{
    size_t limit = exchange->order.record_size;
    if (exchange->recorded_size >= limit || (channel >= 0 && exchange->unrecorded[channel]))
        return;
    json_t *entry =
        json_pack("{sI ss}", "at_us", (json_int_t)(now_microseconds() - exchange->started_at),
                  "event", event);
    if (channel >= 0)
        json_object_set_new(entry, "channel", json_integer(channel));
    if (text)
        json_object_set_new(entry, "text", text_to_json(text));
    size_t room = limit - exchange->recorded_size;
    if (bytes.data)
        json_object_set_new(entry, "bytes",
                            bytes_to_json(bytes.data, bytes.size < room ? bytes.size : room));
    exchange->recorded_size += bytes.size + ENTRY_COST;
    if (exchange->recorded_size >= limit)
        json_object_set_new(entry, "cut", json_true());
    json_array_append_new(exchange->transcript, entry);
}

static void call_on_end(cc_exchange *exchange)
{
    CALL_DRIVER(exchange, exchange->calls->on_end(exchange));
}

/* A server's own idle timer can fire in the added time, which a quiet machine would never show. */
static bool closed_too_late(const cc_exchange *exchange)
{
    const exchange_order *order = &exchange->order;
    return exchange->outcome == OUTCOME_CLOSED && order->added_microseconds &&
           now_microseconds() - exchange->waiting_since >
               order->limit_microseconds - order->added_microseconds;
}

static void wind_up(cc_exchange *exchange)
{
    if (exchange->outcome == OUTCOME_NONE || closed_too_late(exchange))
        exchange->outcome = OUTCOME_TIMEOUT;
    if (exchange->calls->on_end)
        call_on_end(exchange);
    if (exchange->in_dialogue && exchange->outcome != OUTCOME_ANSWERED)
        exchange->order.server->out_of_step = true;
    channel_stop_serving(exchange);
    for (int i = 0; i < CC_MAX_CHANNELS; i++)
        channel_close(exchange, i);
    for (int i = 0; i < CC_MAX_TIMERS; i++) {
        if (exchange->timers[i])
            event_free(exchange->timers[i]->event);
        free(exchange->timers[i]);
    }
    event_free(exchange->end_event);
}

/* The tree takes over what was observed as text. */
static void read_written(cc_exchange *exchange)
{
    if (!exchange->written.size || exchange->observation)
        return;
    exchange->observation = json_parse(exchange->written.data, exchange->written.size, NULL);
    if (!exchange->observation) {
        buffer_free(&exchange->written);
        set_member(&exchange->notes, "reason", json_string("the driver observed malformed JSON"));
        exchange->outcome = OUTCOME_ERROR;
    }
}

/* A rule about a feature binds only a target that offered it. */
static void check_offer(cc_exchange *exchange)
{
    const json_t *offer = exchange->order.plan->offer;
    if (offer)
        read_written(exchange);
    if (!offer || !outcome_is_compared(exchange->outcome) || exchange->stands_as != OUTCOME_NONE ||
        observation_matches(offer, exchange->observation))
        return;
    /* Load may have ended the case before the offer came. */
    bool may_be_load = exchange->outcome == OUTCOME_CLOSED || exchange->outcome == OUTCOME_TIMEOUT;
    *(may_be_load ? &exchange->stands_as : &exchange->outcome) = OUTCOME_UNSUPPORTED;
    set_member(&exchange->notes, "reason",
               json_string("it did not offer what the case's if_offered asks for"));
}

static json_t *recording_of(const cc_exchange *exchange)
{
    return exchange->transcript ? json_pack("{sO sO*}", "transcript", exchange->transcript,
                                            "attachments", exchange->attachments)
                                : NULL;
}

static void exchange_free(cc_exchange *exchange)
{
    buffer_free(&exchange->written);
    json_decref(exchange->observation);
    json_decref(exchange->notes);
    json_decref(exchange->transcript);
    json_decref(exchange->attachments);
    free(exchange);
}

static void on_end(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    cc_exchange *exchange = context;
    wind_up(exchange);
    check_offer(exchange);
    if (exchange->order.plan->expect)
        read_written(exchange);
    result ended = {exchange->outcome,
                    NOT_CHECKED,
                    exchange->written.size  ? buffer_take(&exchange->written)
                    : exchange->observation ? json_canonical(exchange->observation)
                                            : NULL,
                    exchange->notes ? json_canonical(exchange->notes) : NULL,
                    NULL,
                    0,
                    exchange->stands_as};
    result_check(&ended, exchange->order.plan->expect, exchange->observation);
    ended.recording = recording_of(exchange);
    exchange_order order = exchange->order;
    exchange_free(exchange);
    order.on_done(order.context, &ended);
}

static void restart_clock(cc_exchange *exchange)
{
    if (exchange->outcome != OUTCOME_NONE)
        return;
    exchange->waiting_since = now_microseconds();
    struct timeval limit = interval_of(exchange->order.limit_microseconds);
    evtimer_add(exchange->end_event, &limit);
}

cc_exchange *exchange_start(const exchange_order *order)
{
    const cc_driver *calls = &order->plan->driver->calls;
    cc_exchange *exchange = allocate(sizeof *exchange + calls->state_size);
    exchange->order = *order;
    exchange->calls = calls;
    exchange->started_at = now_microseconds();
    exchange->transcript = order->record_size ? json_array() : NULL;
    exchange->end_event = evtimer_new(order->server->base, on_end, exchange);
    restart_clock(exchange);
    CALL_DRIVER(exchange, calls->start(exchange, order->plan->prepared));
    return exchange;
}

json_t *exchange_abandon(cc_exchange *exchange)
{
    wind_up(exchange);
    json_t *so_far = recording_of(exchange);
    exchange_free(exchange);
    return so_far;
}

static void on_timer(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    const struct driver_timer *timer = context;
    cc_exchange *exchange = timer->exchange;
    if (exchange->outcome == OUTCOME_NONE && exchange->calls->on_timer)
        CALL_DRIVER(exchange, exchange->calls->on_timer(exchange, timer->number));
}

static void set_timer(cc_exchange *exchange, int number, uint64_t microseconds)
{
    if (number < 0 || number >= CC_MAX_TIMERS) {
        exchange_give_up(exchange, OUTCOME_ERROR, "the driver used a timer number out of range");
        return;
    }
    struct driver_timer *timer = exchange->timers[number];
    if (!timer) {
        timer = exchange->timers[number] = allocate(sizeof *timer);
        *timer = (struct driver_timer){exchange, number,
                                       evtimer_new(exchange->order.server->base, on_timer, timer)};
    }
    struct timeval wait = interval_of(microseconds);
    evtimer_add(timer->event, &wait);
}

static void cancel_timer(cc_exchange *exchange, int number)
{
    if (number >= 0 && number < CC_MAX_TIMERS && exchange->timers[number])
        evtimer_del(exchange->timers[number]->event);
}

static void *state(cc_exchange *exchange)
{
    return exchange->state;
}

static const cc_value *target_settings(cc_exchange *exchange)
{
    const target *described = exchange->order.server->layout.box->target;
    return as_value(json_object_get(described->description, "settings"));
}

static size_t earlier_cases(cc_exchange *exchange)
{
    return exchange->order.server->rounds_ended;
}

static bool hurried(cc_exchange *exchange)
{
    return exchange->order.is_hurried;
}

static void observe(cc_exchange *exchange, const char *field, cc_value *value)
{
    read_written(exchange);
    buffer_free(&exchange->written);
    set_member(&exchange->observation, field, as_json(value));
}

static bool follows_last_written(const cc_exchange *exchange, const char *field)
{
    const char *last = exchange->written.data + exchange->last_written_key;
    size_t size = strcspn(last, "\"");
    int order = strncmp(field, last, size);
    return order > 0 || (order == 0 && field[size]);
}

static void observe_json(cc_exchange *exchange, const char *field, cc_bytes json)
{
    buffer *text = &exchange->written;
    if (exchange->observation || (text->size && !follows_last_written(exchange, field))) {
        observe(exchange, field, as_value(json_parse((const char *)json.data, json.size, NULL)));
        return;
    }
    buffer_reserve(text, strlen(field) + json.size + sizeof "{\"\":}");
    bool is_first = !text->size;
    buffer_resize(text, is_first ? 0 : text->size - 1);
    buffer_add_text(text, is_first ? "{\"" : ",\"");
    exchange->last_written_key = text->size;
    buffer_add_text(text, field);
    buffer_add_text(text, "\":");
    buffer_add(text, json.data, json.size);
    buffer_add_text(text, "}");
}

static void note(cc_exchange *exchange, const char *field, cc_value *value)
{
    set_member(&exchange->notes, field, as_json(value));
}

static void fault(cc_exchange *exchange, const cc_rule *broken)
{
    if (!json_is_array(json_object_get(exchange->observation, "broken")))
        observe(exchange, "broken", as_value(json_array()));
    json_array_append_new(json_object_get(exchange->observation, "broken"),
                          json_pack("{s[{si ss ss*}] ss ss sb so so*}", "cites", "rfc",
                                    (int)broken->rfc, "section", broken->section, "sentence",
                                    broken->sentence, "level", broken->level, "harm", broken->harm,
                                    "framing", broken->framing, "does", text_to_json(broken->does),
                                    "restates", broken->restates ? json_true() : NULL));
}

static bool recording(cc_exchange *exchange)
{
    return exchange->transcript != NULL;
}

static void leave_unrecorded(cc_exchange *exchange, int number)
{
    if (number >= 0 && number < CC_MAX_CHANNELS)
        exchange->unrecorded[number] = true;
}

static void explain(cc_exchange *exchange, const char *title, cc_bytes bytes)
{
    exchange_record(exchange, -1, "explained", title, bytes);
}

static void attach(cc_exchange *exchange, const char *file_name, cc_bytes bytes)
{
    if (exchange->recorded_size >= exchange->order.record_size)
        return;
    if (!json_object_get(exchange->attachments, file_name))
        set_member(&exchange->attachments, file_name, json_array());
    json_array_append_new(json_object_get(exchange->attachments, file_name),
                          bytes_to_json(bytes.data, bytes.size));
    exchange->recorded_size += bytes.size;
}

static void finish(cc_exchange *exchange, cc_outcome given)
{
    static const outcome outcomes[] = {
        [CC_ANSWERED] = OUTCOME_ANSWERED,       [CC_CLOSED] = OUTCOME_CLOSED,
        [CC_TIMEOUT] = OUTCOME_TIMEOUT,         [CC_REFUSED_SETUP] = OUTCOME_REFUSED_SETUP,
        [CC_UNSUPPORTED] = OUTCOME_UNSUPPORTED, [CC_INCONCLUSIVE] = OUTCOME_INCONCLUSIVE};
    if ((size_t)given < COUNT_OF(outcomes))
        end_soon(exchange, outcomes[given]);
    else
        exchange_give_up(exchange, OUTCOME_ERROR, "the driver finished with an unknown outcome");
}

static void excuse_timeout(cc_exchange *exchange, const char *reason)
{
    if (exchange->outcome != OUTCOME_TIMEOUT)
        return;
    exchange->stands_as = OUTCOME_INCONCLUSIVE;
    set_member(&exchange->notes, "reason", text_to_json(reason));
}

void exchange_fill_host(cc_host *host)
{
    host->excuse_timeout = excuse_timeout;
    host->state = state;
    host->target_settings = target_settings;
    host->earlier_cases = earlier_cases;
    host->set_timer = set_timer;
    host->cancel_timer = cancel_timer;
    host->now = now_microseconds;
    host->hurried = hurried;
    host->observe = observe;
    host->observe_json = observe_json;
    host->note = note;
    host->fault = fault;
    host->recording = recording;
    host->leave_unrecorded = leave_unrecorded;
    host->explain = explain;
    host->attach = attach;
    host->finish = finish;
    host->restart_clock = restart_clock;
}
