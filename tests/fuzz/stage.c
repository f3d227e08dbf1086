#include "stage.h"

#include "case/schema.h"
#include "engine/values.h"
#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TIMERS_IN_A_ROW = 8, LISTENING_PORT = 4000 };

void exchange_fill_host(cc_host *host);
void channel_fill_host(cc_host *host);

typedef struct {
    bool open, announced, is_datagram, awaits_peer;
    bool is_tls;
    const char *protocol;
    buffer unused;
    unsigned uses; /* tells a channel from the next one of its number */
} channel;

static struct {
    const driver *owner;
    const json_t *settings;
    void *state;
    bool recording, finished, answered;
    uint64_t now, deadline, timers[CC_MAX_TIMERS];
    channel channels[CC_MAX_CHANNELS];
    json_t *observation, *notes;
} stage;

#define EXCHANGE ((cc_exchange *)&stage)

static channel *channel_at(int number)
{
    REQUIRE(number >= 0 && number < CC_MAX_CHANNELS);
    return &stage.channels[number];
}

static void close_channel(cc_exchange *exchange, int number)
{
    (void)exchange;
    channel *closed = channel_at(number);
    buffer_free(&closed->unused);
    *closed = (channel){.uses = closed->uses + 1};
}

static void connect_channel(cc_exchange *exchange, int number, const char *role,
                            cc_transport transport)
{
    REQUIRE(*role);
    close_channel(exchange, number);
    channel_at(number)->open = true;
    channel_at(number)->is_datagram = transport == CC_DATAGRAM;
}

static uint16_t listen_on_channel(cc_exchange *exchange, int number, const char *role,
                                  cc_transport transport)
{
    connect_channel(exchange, number, role, transport);
    channel_at(number)->awaits_peer = true;
    return LISTENING_PORT;
}

/* A scene is a proxy's if its settings name the role. */
static cc_serving serve(cc_exchange *exchange, const char *role, int first, int count)
{
    if (!json_object_get(stage.settings, role))
        return CC_NO_ROLE;
    for (int number = first; number < first + count; number++)
        listen_on_channel(exchange, number, role, CC_STREAM);
    return CC_SERVING;
}

static bool connect_next(cc_exchange *exchange, int number, const char *role)
{
    bool has_next = json_object_get(stage.settings, "next");
    if (has_next)
        connect_channel(exchange, number, role, CC_STREAM);
    return has_next;
}

static void run_command(cc_exchange *exchange, int number, const char *command, cc_value *values)
{
    connect_channel(exchange, number, command, CC_STREAM);
    channel_at(number)->announced = true;
    json_decref(as_json(values));
}

/* The sanitizer then checks that the bytes are there to be read. */
static void read_all(cc_exchange *exchange, const char *title, cc_bytes bytes)
{
    (void)exchange;
    free(copy_text(title));
    free(exact_text(bytes.data, bytes.size));
}

static void send_bytes(cc_exchange *exchange, int number, cc_bytes bytes)
{
    (void)channel_at(number);
    read_all(exchange, "sent", bytes);
}

static void half_close(cc_exchange *exchange, int number)
{
    (void)exchange, (void)channel_at(number);
}

/* The handshake is done by the next event, and the fuzzer's bytes are the plain text. */
static void start_tls(cc_exchange *exchange, int number, const cc_tls *wanted)
{
    (void)exchange;
    channel *secured = channel_at(number);
    secured->is_tls = true;
    secured->announced = false;
    secured->protocol = wanted->protocol;
}

static cc_bytes tls_protocol(cc_exchange *exchange, int number)
{
    (void)exchange;
    const char *chosen = channel_at(number)->protocol;
    return (cc_bytes){(const uint8_t *)chosen, chosen ? strlen(chosen) : 0};
}

static void set_timer(cc_exchange *exchange, int number, uint64_t microseconds)
{
    (void)exchange;
    REQUIRE(number >= 0 && number < CC_MAX_TIMERS);
    stage.timers[number] = stage.now + microseconds;
}

static void cancel_timer(cc_exchange *exchange, int number)
{
    set_timer(exchange, number, 0);
    stage.timers[number] = 0;
}

static void restart_clock(cc_exchange *exchange)
{
    (void)exchange;
    stage.deadline = stage.now + stage.owner->calls.timeout_ms * UINT64_C(1000);
}

static uint64_t now(void)
{
    return stage.now;
}

static void *state(cc_exchange *exchange)
{
    (void)exchange;
    return stage.state;
}

static const cc_value *target_settings(cc_exchange *exchange)
{
    (void)exchange;
    return as_value(stage.settings);
}

static size_t earlier_cases(cc_exchange *exchange)
{
    (void)exchange;
    return (size_t)json_integer_at(stage.settings, "earlier_cases", 0);
}

static bool hurried(cc_exchange *exchange)
{
    (void)exchange;
    return json_is_true(json_object_get(stage.settings, "hurried"));
}

static void observe(cc_exchange *exchange, const char *field, cc_value *value)
{
    (void)exchange;
    REQUIRE(json_object_set_new(stage.observation, field, as_json(value)) == 0);
}

static void observe_json(cc_exchange *exchange, const char *field, cc_bytes json)
{
    json_t *value = json_parse((const char *)json.data, json.size, NULL);
    REQUIRE(value);
    char *canonical = json_canonical(value);
    REQUIRE(strlen(canonical) == json.size && memcmp(canonical, json.data, json.size) == 0);
    free(canonical);
    observe(exchange, field, as_value(value));
}

static void fault(cc_exchange *exchange, const cc_rule *broken)
{
    read_all(exchange, broken->does,
             (cc_bytes){(const uint8_t *)broken->section, strlen(broken->section)});
}

static void note(cc_exchange *exchange, const char *field, cc_value *value)
{
    (void)exchange;
    REQUIRE(json_object_set_new(stage.notes, field, as_json(value)) == 0);
}

static bool recording(cc_exchange *exchange)
{
    (void)exchange;
    return stage.recording;
}

static void finish(cc_exchange *exchange, cc_outcome outcome)
{
    (void)exchange;
    stage.answered |= !stage.finished && outcome == CC_ANSWERED;
    stage.finished = true;
}

static void excuse_timeout(cc_exchange *exchange, const char *reason)
{
    read_all(exchange, reason, (cc_bytes){0});
}

void exchange_fill_host(cc_host *host)
{
    host->state = state;
    host->target_settings = target_settings;
    host->earlier_cases = earlier_cases;
    host->hurried = hurried;
    host->set_timer = set_timer;
    host->cancel_timer = cancel_timer;
    host->restart_clock = restart_clock;
    host->now = now;
    host->observe = observe;
    host->observe_json = observe_json;
    host->note = note;
    host->fault = fault;
    host->recording = recording;
    host->explain = host->attach = read_all;
    host->finish = finish;
    host->excuse_timeout = excuse_timeout;
}

void channel_fill_host(cc_host *host)
{
    host->connect = connect_channel;
    host->listen = listen_on_channel;
    host->run = run_command;
    host->serve = host->serve_greeting = serve;
    host->connect_next = connect_next;
    host->send = send_bytes;
    host->half_close = host->leave_unrecorded = half_close;
    host->close = close_channel;
    host->start_tls = start_tls;
    host->tls_protocol = tls_protocol;

    /* This is the last part to be filled. A call that the stage lacks must not wait for the rare
     * input that makes it. */
    void (*call)(void);
    for (size_t at = sizeof host->size; at < sizeof *host; at += sizeof call) {
        memcpy(&call, (const char *)host + at, sizeof call);
        REQUIRE(call);
    }
}

static void announce_channels(void)
{
    for (int number = 0; number < CC_MAX_CHANNELS && !stage.finished; number++) {
        channel *each = channel_at(number);
        if (!each->open || each->announced || each->awaits_peer)
            continue;
        each->announced = true;
        buffer_drop_front(&each->unused, each->unused.size);
        if (stage.owner->calls.on_open)
            stage.owner->calls.on_open(EXCHANGE, number);
    }
}

void stage_begin(const cc_plan *plan, const json_t *settings, bool wants_recording)
{
    memset(&stage, 0, sizeof stage);
    stage.owner = plan->driver;
    stage.settings = settings;
    stage.state = allocate(plan->driver->calls.state_size);
    stage.recording = wants_recording;
    stage.now = 1000000;
    stage.observation = json_object();
    stage.notes = json_object();
    restart_clock(EXCHANGE);
    plan->driver->calls.start(EXCHANGE, plan->prepared);
}

bool stage_fire_timer(void)
{
    announce_channels();
    uint64_t *first = &stage.deadline;
    for (uint64_t *timer = stage.timers; timer < stage.timers + CC_MAX_TIMERS; timer++)
        if (*timer && *timer < *first)
            first = timer;
    if (stage.finished || first == &stage.deadline)
        return false;
    stage.now = *first > stage.now ? *first : stage.now;
    *first = 0;
    if (stage.owner->calls.on_timer)
        stage.owner->calls.on_timer(EXCHANGE, (int)(first - stage.timers));
    return true;
}

static bool await_channel(int number)
{
    channel *wanted = channel_at(number);
    for (int fired = 0; !wanted->open && fired < MOST_TIMERS_IN_A_ROW && stage_fire_timer();)
        fired++;
    wanted->awaits_peer = false;
    announce_channels();
    return wanted->open && !stage.finished;
}

/* In a block with no room to spare, so that a read past its end is seen. */
static uint8_t *exact_copy(const buffer *bytes)
{
    return memcpy(reallocate(NULL, bytes->size + !bytes->size, 1), buffer_text(bytes), bytes->size);
}

void stage_receive(int number, cc_bytes data)
{
    channel *open = channel_at(number);
    if (!await_channel(number) || (data.size == 0 && !open->is_datagram))
        return;
    buffer_add(&open->unused, data.data, data.size);
    size_t size = open->unused.size, total = 0, used;
    uint8_t *offered = exact_copy(&open->unused);
    unsigned use = open->uses;
    do {
        cc_bytes rest = {offered + total, size - total};
        used = stage.owner->calls.on_data(EXCHANGE, number, rest);
        REQUIRE(used <= rest.size);
        total += used;
    } while (used && total < size && open->uses == use && !stage.finished && !open->is_datagram);
    if (open->uses == use)
        buffer_drop_front(&open->unused, open->is_datagram ? size : total);
    free(offered);
}

void stage_close(int number, cc_close_reason reason)
{
    if (channel_at(number)->is_tls && reason == CC_COMMAND_FAILED && !stage.finished)
        reason = CC_TLS_FAILED;
    else if (!await_channel(number))
        return;
    size_t size = channel_at(number)->unused.size;
    uint8_t *unused = exact_copy(&channel_at(number)->unused);
    close_channel(EXCHANGE, number);
    if (stage.owner->calls.on_close)
        stage.owner->calls.on_close(EXCHANGE, number, reason, (cc_bytes){unused, size});
    else
        stage.finished = true;
    free(unused);
}

static void require_readable(json_t *written)
{
    char *text = json_canonical(written);
    json_error_t error;
    json_t *read = json_parse(text, strlen(text), &error);
    if (!read)
        broken(error.text);
    json_decref(read);
    json_decref(written);
    free(text);
}

void stage_end(void)
{
    for (int fired = 0; fired < MOST_TIMERS_IN_A_ROW && stage_fire_timer();)
        fired++;
    stage.finished = true;
    if (stage.owner->calls.on_end)
        stage.owner->calls.on_end(EXCHANGE);
    failure why;
    if (stage.answered &&
        !schema_validate(stage.owner->observation_schema, stage.observation, &why))
        broken(why.message);
    require_readable(stage.observation);
    require_readable(stage.notes);
    for (int number = 0; number < CC_MAX_CHANNELS; number++)
        close_channel(EXCHANGE, number);
    free(stage.state);
    stage.state = NULL;
}
