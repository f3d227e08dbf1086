#include "plan.h"

#include "hello.h"
#include "malformed.h"

#include <stdio.h>
#include <string.h>

enum { MAX_FIELD_SIZE = 65535, LARGEST_KEY_SHARE = 137 };

static const char *const shape_descriptions[] = {
    [SHAPE_NUMBER] = "an integer from 0 to 65535",
    [SHAPE_BYTES] = "bytes",
    [SHAPE_HOST_NAME] = "bytes",
    [SHAPE_FLAG] = "true or false",
    [SHAPE_OCTET_LIST] = "a list of integers from 0 to 255",
    [SHAPE_NUMBER_LIST] = "a list of integers from 0 to 65535",
    [SHAPE_NAME_LIST] = "a list of strings",
    [SHAPE_ENTRY_LIST] = "a list of [integer from 0 to 65535, bytes]",
    [SHAPE_PARAMETER_LIST] = "a list of [integer from 0 to 2^62-1, bytes or null]"};

/* One mutation's new value on its way to bytes. */
typedef struct encoding {
    cc_plan *preparing;
    field_set *changes;
    bool by_server;
    writer out;
} encoding;

static bool has_text(const cc_value *object, const char *key, const char *text)
{
    return strcmp(host->text(host->member(object, key), ""), text) == 0;
}

/* The schema has checked objects; only a list can hold something that is not bytes. */
static bool is_bytes(const cc_value *value)
{
    for (size_t i = 0; i < host->length(value); i++)
        if (!is_bytes(host->element(value, i)))
            return false;
    cc_kind kind = host->kind(value);
    return kind == CC_STRING || kind == CC_OBJECT || kind == CC_ARRAY;
}

static bool encode_bytes(encoding *e, const cc_value *value, size_t prefix)
{
    if (!is_bytes(value))
        return false;
    put_block(&e->out, prefix, host->bytes(e->preparing, value));
    return true;
}

static bool encode_number(encoding *e, const cc_value *value, size_t width)
{
    int64_t number = host->integer(value, -1);
    put_number(&e->out, width, (uint64_t)number);
    return number >= 0 && number >> 8 * width == 0;
}

static bool encode_parameter(encoding *e, const cc_value *pair)
{
    int64_t id = host->integer(host->element(pair, 0), -1);
    const cc_value *value = host->element(pair, 1);
    if (id < 0 || id > MAX_VARINT)
        return false;
    if (id < 32)
        e->changes->dropped_parameters |= UINT32_C(1) << id;
    if (!is_bytes(value))
        return host->kind(value) == CC_NULL;
    put_varint(&e->out, (uint64_t)id);
    put_sized(&e->out, host->bytes(e->preparing, value));
    return true;
}

static bool encode_element(encoding *e, field_shape shape, const cc_value *element)
{
    switch (shape) {
    case SHAPE_OCTET_LIST:
        return encode_number(e, element, 1);
    case SHAPE_NUMBER_LIST:
        return encode_number(e, element, 2);
    case SHAPE_NAME_LIST:
        return encode_bytes(e, element, 1);
    case SHAPE_ENTRY_LIST:
        return host->length(element) == 2 && encode_number(e, host->element(element, 0), 2) &&
               encode_bytes(e, host->element(element, 1), 2);
    default:
        return host->length(element) == 2 && encode_parameter(e, element);
    }
}

/* False if the value has another shape. */
static bool encode(encoding *e, field_shape shape, const cc_value *value)
{
    if (shape == SHAPE_NUMBER)
        return encode_number(e, value, 2);
    if (shape == SHAPE_FLAG)
        return host->kind(value) == CC_BOOLEAN;
    if (shape == SHAPE_HOST_NAME && !e->by_server) {
        put_number(&e->out, 1, 0); /* the type of name */
        return encode_bytes(e, value, 2);
    }
    if (shape == SHAPE_BYTES || shape == SHAPE_HOST_NAME)
        return encode_bytes(e, value, 0);
    for (size_t i = 0; i < host->length(value) && e->out.size <= MAX_FIELD_SIZE; i++)
        if (!encode_element(e, shape, host->element(value, i)))
            return false;
    return host->kind(value) == CC_ARRAY;
}

static bool accumulates(field_id id)
{
    return id == FIELD_OTHER_EXTENSIONS || id == FIELD_ENCRYPTED_EXTENSIONS ||
           id == FIELD_PARAMETERS;
}

static void modify_field(encoding *e, const char *key, field_id id, const cc_value *value)
{
    const field_rule *rule = &field_rules[id];
    size_t prefix = e->by_server ? rule->server_prefix : rule->client_prefix;
    size_t limit = prefix == 1 ? UINT8_MAX : MAX_FIELD_SIZE;
    if (accumulates(id))
        put_bytes(&e->out, e->changes->content[id]);
    if (!encode(e, rule->shape, value)) {
        host->reject(e->preparing, key, "%s takes %s", rule->name, shape_descriptions[rule->shape]);
    } else if (e->out.overflowed) {
        host->reject(e->preparing, key, "an entry of %s is too long for its length prefix",
                     rule->name);
    } else if (e->out.size > limit) {
        host->reject(e->preparing, key,
                     "%s is too long for its length prefix, which allows %zu bytes", rule->name,
                     limit);
    } else {
        cc_bytes content = written(&e->out);
        field_give(e->changes, id, host->join(e->preparing, &content, content.size > 0));
    }
    writer_free(&e->out);
}

static void apply_mutation(cc_plan *preparing, plan *result, const cc_value *mutation, size_t index)
{
    const cc_value *fields = host->member(mutation, "fields");
    const cc_value *value = host->member(fields, "new_value");
    const char *name = host->text(host->member(fields, "field_name"), "");
    field_id id = field_named(name);
    bool by_server = has_text(mutation, "target", "server");
    bool retry = host->member(mutation, "message") != NULL;
    unsigned messages = !by_server ? IN_CLIENT_HELLO
                        : retry    ? IN_RETRY_REQUEST
                                   : IN_SERVER_HELLO | IN_ENCRYPTED_EXTENSIONS;
    field_set ignored = {0};
    field_set *changes = retry ? &result->retry : &result->hello;
    if (by_server != result->tests_client) {
        result->changes_tested_party = true;
        changes = &ignored;
    }

    char key[64];
    snprintf(key, sizeof key, "mutations[%zu]", index);
    if (retry && by_server != has_text(mutation, "message", "hello_retry_request")) {
        host->reject(preparing, key, "the other side sends that message");
    } else if (id == FIELD_COUNT || !(field_rules[id].messages & messages)) {
        host->reject(preparing, key, "that message has no field %s", name);
    } else if (has_text(mutation, "mutation", "remove_field") || host->kind(value) == CC_NULL ||
               (id == FIELD_EARLY_DATA && !host->boolean(value, true))) {
        changes->state[id] = FIELD_REMOVED;
        changes->content[id] = (cc_bytes){0};
    } else {
        snprintf(key, sizeof key, "mutations[%zu].fields.new_value", index);
        modify_field(&(encoding){preparing, changes, by_server, {0}}, key, id, value);
    }
}

/* With values as large as any that a connection brings, short of a peer's cookie. */
static bool fits(message_kind kind, const field_set *changes)
{
    static const uint8_t filler[LARGEST_KEY_SHARE];
    hello_values values = {.key_share = {filler, kind == IN_RETRY_REQUEST ? 0 : LARGEST_KEY_SHARE},
                           .cookie = {filler, kind == IN_RETRY_REQUEST ? RANDOM_SIZE : 0},
                           .source_id = {filler, OUR_ID_SIZE},
                           .original_id = {filler, 20}};
    writer out = {0};
    hello_write(&out, kind, &values, changes);
    bool overflowed = out.overflowed;
    writer_free(&out);
    return !overflowed;
}

static bool all_messages_fit(const plan *result)
{
    if (result->tests_client)
        return fits(IN_RETRY_REQUEST, &result->retry) && fits(IN_SERVER_HELLO, &result->hello) &&
               fits(IN_ENCRYPTED_EXTENSIONS, &result->hello);
    field_set second = result->hello;
    fields_overlay(&second, &result->retry);
    return fits(IN_CLIENT_HELLO, &result->hello) && fits(IN_CLIENT_HELLO, &second);
}

static void prepare_expected_result(cc_plan *preparing, const cc_value *test_case)
{
    if (has_text(test_case, "expected_result", "success"))
        host->expect(preparing, host->parse(LITERAL("[{\"handshake_status\": \"success\"}]")));
    if (has_text(test_case, "expected_result", "fail"))
        host->expect(preparing, host->parse(LITERAL("[{\"handshake_status\": \"failure\"},"
                                                    " {\"outcome\": \"timeout\"}]")));
}

const void *plan_prepare(cc_plan *preparing, const cc_value *test_case)
{
    plan *result = host->allocate(preparing, sizeof *result);
    result->tests_client = has_text(test_case, "tested_party", "client");
    host->need(preparing, result->tests_client ? "client" : "server");

    const cc_value *mutations = host->member(test_case, "mutations");
    for (size_t i = 0; i < host->length(mutations); i++)
        apply_mutation(preparing, result, host->element(mutations, i), i);
    if (!all_messages_fit(result))
        host->reject(preparing, "mutations",
                     "the extensions together are too long for their length prefix");

    bool asks_for_retry = host->boolean(host->member(test_case, "hello_retry"), false);
    if (asks_for_retry && !result->tests_client)
        host->reject(preparing, "hello_retry", "needs tested_party \"client\"");
    result->sends_retry_request =
        result->tests_client && (asks_for_retry || !fields_are_unset(&result->retry));

    result->script = script_prepare(preparing, test_case, result->tests_client);
    if (result->script.speaks_http3)
        host->need(preparing, "http3");
    /* A case with an `expect` has its own rule, and steps may put another request first. */
    const cc_value *headers = host->member(host->member(test_case, "request"), "headers");
    if (headers && !host->member(test_case, "expect") && !result->script.is_the_cases)
        result->against_serving = rule_against_serving(preparing, headers);
    prepare_expected_result(preparing, test_case);
    return result;
}

const plan *plan_control(const plan *tested)
{
    static const plan of_client = {.tests_client = true}, of_server = {0};
    static const plan with_request = {
        .script = {ordinary_steps, ORDINARY_STEPS, .speaks_http3 = true, .asks = true}};
    return tested->tests_client          ? &of_client
           : tested->script.speaks_http3 ? &with_request
                                         : &of_server;
}

const plan *plan_for_ticket(void)
{
    static const plan waiting = {.wants_ticket = true};
    return &waiting;
}
