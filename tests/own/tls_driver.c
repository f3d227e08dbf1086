/* Sends a line, starts TLS on the reply, sends `size` bytes, and counts those that come back. */
#include <cornercase/driver.h>
#include <string.h>

static const cc_host *host;

typedef struct {
    cc_bytes line, payload;
} script;

typedef struct {
    const script *plan;
    bool has_asked;
} dialogue;

static void load(const cc_host *given)
{
    host = given;
}

static const void *prepare(cc_plan *plan, const cc_value *test_case)
{
    script *made = host->allocate(plan, sizeof *made);
    cc_bytes parts[] = {host->bytes(plan, host->member(test_case, "part")),
                        {(const uint8_t *)"\n", 1}};
    made->line = host->join(plan, parts, 2);
    made->payload.size = (size_t)host->integer(host->member(test_case, "size"), 1);
    made->payload.data = host->allocate(plan, made->payload.size);
    return made;
}

static void start(cc_exchange *exchange, const void *prepared)
{
    dialogue *state = host->state(exchange);
    state->plan = prepared;
    host->connect(exchange, 0, "server", CC_STREAM);
    host->send(exchange, 0, state->plan->line);
}

static size_t on_data(cc_exchange *exchange, int channel, cc_bytes data)
{
    dialogue *state = host->state(exchange);
    if (state->has_asked || data.size < strlen("go\n"))
        return 0;
    state->has_asked = true;
    host->start_tls(exchange, channel, &(cc_tls){"example.test", "echo"});
    host->send(exchange, channel, state->plan->payload);
    host->half_close(exchange, channel);
    return strlen("go\n");
}

static void on_open(cc_exchange *exchange, int channel)
{
    if (((dialogue *)host->state(exchange))->has_asked)
        host->observe(exchange, "protocol", host->new_bytes(host->tls_protocol(exchange, channel)));
}

static void on_close(cc_exchange *exchange, int channel, cc_close_reason reason, cc_bytes unused)
{
    (void)channel;
    host->observe(exchange, "size", host->new_integer((int64_t)unused.size));
    host->observe(exchange, "failed", host->new_boolean(reason == CC_TLS_FAILED));
    host->finish(exchange, CC_ANSWERED);
}

const cc_driver cornercase_driver = {
    .size = sizeof(cc_driver),
    .interface_version = CC_INTERFACE_VERSION,
    .timeout_ms = 5000,
    .name = "tls",
    .summary = "An echo behind TLS",
    .case_schema = "{\"properties\": {\"part\": {\"type\": \"bytes\"}, \"size\": {}}}",
    .observation_schema = "{\"properties\": {\"protocol\": {}, \"size\": {}, \"failed\": {}}}",
    .controls = "[{\"expect\": [{\"size\": 1}]}]",
    .state_size = sizeof(dialogue),
    .load = load,
    .prepare = prepare,
    .start = start,
    .on_data = on_data,
    .on_open = on_open,
    .on_close = on_close,
};
