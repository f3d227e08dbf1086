#include "engine/channel.h"

#include "engine/tls_filter.h"

#include <stdlib.h>

static bool is_datagram(const channel *open)
{
    return open->lower->transport == CC_DATAGRAM;
}

static bool is_live(const channel *open)
{
    return !open->closed && open->exchange->outcome == OUTCOME_NONE;
}

static void record(const channel *open, const char *event, cc_bytes bytes)
{
    exchange_record(open->exchange, open->number, event, NULL, bytes);
}

static channel *channel_at(const cc_exchange *exchange, int number)
{
    return number >= 0 && number < CC_MAX_CHANNELS ? exchange->channels[number] : NULL;
}

static void free_if_closed(channel *open)
{
    if (!open->closed || open->in_callback)
        return;
    buffer_free(&open->input);
    free(open);
}

static void end_callback(channel *open)
{
    open->in_callback = false;
    free_if_closed(open);
}

void channel_close(cc_exchange *exchange, int number)
{
    channel *open = channel_at(exchange, number);
    if (!open)
        return;
    exchange->channels[number] = NULL;
    open->lower->calls->close(open->lower);
    open->closed = true;
    free_if_closed(open);
}

static void on_open(void *context)
{
    channel *open = context;
    cc_exchange *exchange = open->exchange;
    /* What came in the clear must not pass for part of what comes protected. */
    if (open->has_tls)
        buffer_resize(&open->input, 0);
    if (is_live(open) && (open->listens || open->has_tls))
        record(open, open->has_tls ? "secured" : "accepted", (cc_bytes){0});
    if (is_live(open) && exchange->calls->on_open)
        CALL_DRIVER(exchange, exchange->calls->on_open(exchange, open->number));
}

static size_t call_on_data(const channel *open, cc_bytes data)
{
    cc_exchange *exchange = open->exchange;
    volatile size_t used = 0;
    CALL_DRIVER(exchange, used = exchange->calls->on_data(exchange, open->number, data));
    return used;
}

/* Returns how much the driver used. */
static size_t offer(const channel *open, cc_bytes bytes)
{
    if (is_datagram(open)) {
        call_on_data(open, bytes);
        return bytes.size;
    }
    size_t total = 0, used;
    do {
        cc_bytes rest = {bytes.data + total, bytes.size - total};
        used = call_on_data(open, rest);
        total += used < rest.size ? used : rest.size;
    } while (used && total < bytes.size && is_live(open));
    return total;
}

static cc_bytes unused_input(const channel *open)
{
    return (cc_bytes){(const uint8_t *)buffer_text(&open->input), open->input.size};
}

static bool on_data(void *context, cc_bytes bytes)
{
    channel *open = context;
    if (!is_live(open))
        return false;
    record(open, "received", bytes);
    open->exchange->received_size += bytes.size;
    if (open->exchange->received_size > MAX_RECEIVED_SIZE) {
        exchange_give_up(open->exchange, OUTCOME_INCONCLUSIVE,
                         "the target sent more than the limit of 16 MiB");
        return false;
    }
    open->in_callback = true;
    if (open->input.size) {
        buffer_add(&open->input, bytes.data, bytes.size);
        buffer_drop_front(&open->input, offer(open, unused_input(open)));
    } else {
        size_t used = offer(open, bytes);
        if (used < bytes.size)
            buffer_add(&open->input, bytes.data + used, bytes.size - used);
    }
    bool goes_on = is_live(open);
    end_callback(open);
    return goes_on;
}

static void on_close(void *context, cc_close_reason reason)
{
    static const char *const words[] = {"closed", "reset", "refused", "failed", "tls-failed"};
    channel *open = context;
    cc_exchange *exchange = open->exchange;
    if (!is_live(open))
        return;
    record(open, words[reason], (cc_bytes){0});
    open->in_callback = true;
    channel_close(exchange, open->number);
    if (exchange->calls->on_close)
        CALL_DRIVER(exchange,
                    exchange->calls->on_close(exchange, open->number, reason, unused_input(open)));
    else
        exchange_give_up(exchange, OUTCOME_CLOSED, words[reason]);
    end_callback(open);
}

static void on_trouble(void *context, outcome kind, const char *reason)
{
    exchange_give_up(((channel *)context)->exchange, kind, reason);
}

channel *channel_add(cc_exchange *exchange, int number)
{
    channel_close(exchange, number);
    channel *added = exchange->channels[number] = allocate(sizeof *added);
    *added = (channel){.exchange = exchange, .number = number};
    return added;
}

conduit_user channel_as_user(channel *open)
{
    static const conduit_events events = {on_open, on_data, on_close, on_trouble};
    return (conduit_user){&events, open, open->exchange->calls->on_open != NULL};
}

static void send_bytes(cc_exchange *exchange, int number, cc_bytes bytes)
{
    const channel *open = channel_at(exchange, number);
    if (!open || open->half_closed)
        return;
    record(open, "sent", bytes);
    open->lower->calls->send(open->lower, bytes);
}

static void half_close(cc_exchange *exchange, int number)
{
    channel *open = channel_at(exchange, number);
    if (!open || open->half_closed || is_datagram(open))
        return;
    record(open, "half-closed", (cc_bytes){0});
    open->half_closed = true;
    open->lower->calls->half_close(open->lower);
}

static void start_tls(cc_exchange *exchange, int number, const cc_tls *wanted)
{
    channel *open = channel_at(exchange, number);
    if (!open)
        return;
    if (open->has_tls || open->is_served || is_datagram(open)) {
        exchange_give_up(exchange, OUTCOME_ERROR,
                         "the driver asked for TLS on a channel that cannot take it");
        return;
    }
    record(open, "tls", (cc_bytes){0});
    open->has_tls = true;
    open->lower = tls_filter_over(open->lower, wanted ? wanted : &(cc_tls){0});
}

static cc_bytes tls_protocol(cc_exchange *exchange, int number)
{
    const channel *open = channel_at(exchange, number);
    return open && open->has_tls ? tls_filter_protocol(open->lower) : (cc_bytes){0};
}

void channel_fill_host(cc_host *host)
{
    host->start_tls = start_tls;
    host->tls_protocol = tls_protocol;
    channel_fill_openers(host);
    host->send = send_bytes;
    host->half_close = half_close;
    host->close = channel_close;
}
