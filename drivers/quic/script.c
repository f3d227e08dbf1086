#include "script.h"

#include "http3.h"

#include <stdio.h>

enum { OPENING_STEPS = ORDINARY_STEPS - 1, MAX_PAYLOAD_SIZE = 60000, KEY_SIZE = 64 };

#define WRITE(id, text)                                                                            \
    .when = WHEN_CONFIRMED, .writes_stream = true, .stream = (id),                                 \
    .data = {(const uint8_t *)(text), sizeof(text) - 1}

/* The settings allow field sections of any size, and no dynamic table. The request is a GET of /.
 */
const step ordinary_steps[ORDINARY_STEPS] = {
    {WRITE(CONTROL_STREAM, "\x00\x04\x0d\x06\xff\xff\xff\xff\xff\xff\xff\xff\x01\x00\x07\x00"),
     .is_the_drivers = true},
    {WRITE(ENCODER_STREAM, "\x02"), .is_the_drivers = true},
    {WRITE(DECODER_STREAM, "\x03"), .is_the_drivers = true},
    {WRITE(REQUEST_STREAM, "\x01\x13\x00\x00\xd1\xd7\xc1\x50\x0c"
                           "example.test"),
     .fin = true}};

static const char *const stream_names[] = {[REQUEST_STREAM] = "request",
                                           [CONTROL_STREAM] = "control",
                                           [ENCODER_STREAM] = "encoder",
                                           [DECODER_STREAM] = "decoder"};

/* One part of a case, and its place there. */
typedef struct source {
    cc_plan *preparing;
    const cc_value *value;
    char key[KEY_SIZE];
} source;

static source element_of(const source *parent, const char *list, size_t index)
{
    source part = {parent->preparing, host->element(host->member(parent->value, list), index), ""};
    snprintf(part.key, sizeof part.key, "%.20s%s%s[%zu]", parent->key, *parent->key ? "." : "",
             list, index);
    return part;
}

static bool flag(const source *from, const char *key)
{
    return host->boolean(host->member(from->value, key), false);
}

/* `known` ends with NULL. */
static void allow_only(const source *from, const char *const *known, const char *what)
{
    for (const char *key = NULL; (key = host->next_key(from->value, key));) {
        const char *const *each = known;
        while (*each && strcmp(*each, key) != 0)
            each++;
        if (!*each)
            host->reject(from->preparing, from->key, "%s has no `%s`", what, key);
    }
}

/* A number, or a stream's name. */
static uint64_t varint_in(const source *from, const cc_value *value)
{
    if (host->kind(value) == CC_STRING)
        return index_of(value, stream_names, COUNT(stream_names));
    if (host->integer(value, 0) > MAX_VARINT)
        host->reject(from->preparing, from->key, "a number is above 2^62-1");
    return (uint64_t)host->integer(value, 0);
}

static header_changes prepare_changes(const source *from)
{
    static const char *const names[CHANGE_COUNT] = {
        "version", "destination_id", "source_id", "fixed_bit", "spin_bit",      "reserved_bits",
        "number",  "number_size",    "length",    "wrong_tag", "datagram_size", "token"};
    const cc_value *description = host->member(from->value, "header");
    header_changes changes = {.token =
                                  host->bytes(from->preparing, host->member(description, "token"))};
    for (change_id id = 0; id < CHANGE_COUNT; id++) {
        const cc_value *value = host->member(description, names[id]);
        changes.given[id] = value != NULL;
        changes.value[id] = host->kind(value) == CC_STRING    ? THE_ORIGINAL_ID
                            : host->kind(value) == CC_BOOLEAN ? host->boolean(value, false)
                                                              : varint_in(from, value);
    }
    if (changes.token.size > FULL_DATAGRAM)
        host->reject(from->preparing, from->key, "the token has more than %d bytes", FULL_DATAGRAM);
    return changes;
}

static void prepare_number(planned_frame *result, const source *from, part_id part)
{
    static const char *const limits[] = {[FROM_WINDOW] = "window",
                                         [FROM_BIDI_LIMIT] = "bidi_streams",
                                         [FROM_UNI_LIMIT] = "uni_streams"};
    const cc_value *value = host->member(from->value, part_names[part]);
    const cc_value *limit = host->member(value, "limit");
    if (limit)
        result->bases[part] = (base)index_of(limit, limits, COUNT(limits));
    else if (!value && (part == PART_OFFSET || part == PART_FINAL_SIZE))
        result->bases[part] = FROM_POSITION;
    result->parts.numbers[part] =
        limit ? (uint64_t)host->integer(host->member(value, "plus"), 0) : varint_in(from, value);
}

/* Where a part has a fixed size, one that is left out must still be well-formed. Each connection
 * id and its token are then made of the sequence number, and so differ. */
static cc_bytes usual_bytes(cc_plan *preparing, const frame *parts, part_id part)
{
    writer out = WRITER(16);
    if (part == PART_RESET_TOKEN)
        put_bytes(&out, LITERAL("resetkey"));
    if (part >= PART_ID)
        put_number(&out, 8, parts->numbers[PART_SEQUENCE]);
    return keep_written(preparing, &out);
}

static void prepare_parts(planned_frame *result, const source *from)
{
    const frame_rule *rule = &frame_rules[result->parts.type];
    const char *known[MAX_PARTS + 4] = {"type", "raw"}, **next = known + 2;
    if (result->parts.type == FRAME_STREAM)
        *next++ = "fin";
    for (const part_id *part = rule->parts; *part; part++) {
        const cc_value *value = host->member(from->value, *next++ = part_names[*part]);
        if (*part < PART_DATA)
            prepare_number(result, from, *part);
        else
            result->parts.bytes[*part] = value
                                             ? host->bytes(from->preparing, value)
                                             : usual_bytes(from->preparing, &result->parts, *part);
    }
    allow_only(from, known, rule->name);
    result->parts.fin = flag(from, "fin");
    if (result->parts.bytes[PART_ID].size > UINT8_MAX)
        host->reject(from->preparing, from->key, "the id is too long for its length prefix");
}

static planned_frame prepare_frame(const source *from)
{
    const cc_value *type = host->member(from->value, "type");
    planned_frame result = {.has_type = type != NULL,
                            .has_parts = host->kind(type) == CC_STRING,
                            .raw = host->bytes(from->preparing, host->member(from->value, "raw"))};
    if (!result.has_parts) {
        allow_only(from, (const char *[]){"type", "raw", NULL}, "a frame whose type has no name");
        result.parts.type = varint_in(from, type);
        return result;
    }
    for (uint64_t each = 0; each < FRAME_TYPES; each++)
        if (index_of(type, &frame_rules[each].name, 1) == 0)
            result.parts.type = each;
    prepare_parts(&result, from);
    return result;
}

static void prepare_frames(step *result, const source *from)
{
    size_t count = host->length(host->member(from->value, "frames")), size = 0;
    planned_frame *frames = host->allocate(from->preparing, (count + 1) * sizeof *frames);
    for (size_t i = 0; i < count && size <= MAX_PAYLOAD_SIZE; i++) {
        source part = element_of(from, "frames", i);
        frames[i] = prepare_frame(&part);
        size += frames[i].raw.size;
        for (part_id id = PART_DATA; id < PART_COUNT; id++)
            size += frames[i].parts.bytes[id].size;
    }
    if (size > MAX_PAYLOAD_SIZE)
        host->reject(from->preparing, from->key, "more than %d bytes", MAX_PAYLOAD_SIZE);
    result->frames = frames;
    result->frame_count = count;
}

static cc_bytes prepare_versions(const source *from)
{
    const cc_value *versions = host->member(from->value, "versions");
    writer out = {0};
    for (size_t i = 0; i < host->length(versions); i++)
        put_number(&out, 4, (uint64_t)host->integer(host->element(versions, i), 0));
    cc_bytes list = keep_written(from->preparing, &out);
    writer_free(&out);
    return list;
}

static step prepare_packet(const source *from)
{
    static const moment usual[PACKET_TYPES] = {[INITIAL] = AFTER_HELLO,
                                               [ZERO_RTT] = AFTER_HELLO,
                                               [HANDSHAKE] = IN_HANDSHAKE,
                                               [ONE_RTT] = WHEN_CONFIRMED};
    packet_type type = index_of(host->member(from->value, "packet"), packet_names, PACKET_TYPES);
    const char *content = type == VERSION_NEGOTIATION ? "versions" : "frames";
    allow_only(from,
               (const char *[]){"packet", "when", "header", "coalesce",
                                type == RETRY ? NULL : content,
                                type == ONE_RTT ? "key_update" : NULL, NULL},
               "this kind of packet");
    step result = {.when = usual[type],
                   .type = type,
                   .changes = prepare_changes(from),
                   .data = prepare_versions(from),
                   .coalesces = flag(from, "coalesce"),
                   .updates_keys = flag(from, "key_update")};
    prepare_frames(&result, from);
    return result;
}

static step stream_step(cc_plan *preparing, uint64_t stream, writer *data, bool fin)
{
    step result = {.when = WHEN_CONFIRMED,
                   .writes_stream = true,
                   .stream = stream,
                   .data = keep_written(preparing, data),
                   .fin = fin};
    writer_free(data);
    return result;
}

static step prepare_write(const source *from)
{
    allow_only(from, (const char *[]){"stream", "when", "data", "http3", "fin", NULL},
               "a step that writes to a stream");
    writer out = {0};
    put_bytes(&out, host->bytes(from->preparing, host->member(from->value, "data")));
    size_t count = host->length(host->member(from->value, "http3"));
    for (size_t i = 0; i < count && out.size <= MAX_STREAM_SIZE; i++) {
        source part = element_of(from, "http3", i);
        http3_write_frame(&out, from->preparing, part.value, part.key);
    }
    if (out.size > MAX_STREAM_SIZE)
        host->reject(from->preparing, from->key, "more than %d bytes", MAX_STREAM_SIZE);
    return stream_step(from->preparing, varint_in(from, host->member(from->value, "stream")), &out,
                       flag(from, "fin"));
}

static step prepare_step(const source *from)
{
    static const char *const moments[] = {"first", "hello", "handshake", "confirmed", "quiet"};
    const cc_value *when = host->member(from->value, "when");
    step result = host->member(from->value, "packet") ? prepare_packet(from) : prepare_write(from);
    if (when)
        result.when = (moment)index_of(when, moments, COUNT(moments));
    if (result.writes_stream && result.when < WHEN_CONFIRMED)
        host->reject(from->preparing, from->key, "a stream is written only after the handshake");
    return result;
}

static bool opens(const cc_value *test_case, uint64_t stream)
{
    const cc_value *names = host->member(test_case, "opens");
    for (size_t i = 0; i < host->length(names); i++)
        if (index_of(host->element(names, i), stream_names, COUNT(stream_names)) == stream)
            return true;
    return !names;
}

/* HTTP/3's own streams are opened before all else that follows the handshake. */
static void insert_opening(script *result, step *steps, const cc_value *test_case)
{
    size_t at = 0;
    while (at < result->count && steps[at].when < WHEN_CONFIRMED)
        at++;
    for (size_t i = 0; i < OPENING_STEPS; i++) {
        if (!opens(test_case, ordinary_steps[i].stream))
            continue;
        memmove(steps + at + 1, steps + at, (result->count++ - at) * sizeof *steps);
        steps[at++] = ordinary_steps[i];
    }
}

static void add_listed(script *result, step *steps, const source *from)
{
    const cc_value *every = host->member(from->value, "every");
    if (every) {
        allow_only(from, (const char *[]){"every", "header", NULL}, "a step with `every`");
        result->every[index_of(every, packet_names, PACKET_TYPES)] = prepare_changes(from);
    } else if (host->member(from->value, "packet") || host->member(from->value, "stream")) {
        steps[result->count++] = prepare_step(from);
    } else {
        host->reject(from->preparing, from->key, "a step needs `packet`, `stream` or `every`");
    }
}

static bool is_head(const cc_value *headers)
{
    for (size_t i = 0; i < host->length(headers); i++) {
        const cc_value *pair = host->element(headers, i);
        if (strcmp(host->text(host->element(pair, 0), ""), ":method") == 0)
            return strcmp(host->text(host->element(pair, 1), ""), "HEAD") == 0;
    }
    return false;
}

script script_prepare(cc_plan *preparing, const cc_value *test_case, bool tests_client)
{
    const cc_value *request = host->member(test_case, "request");
    size_t listed = host->length(host->member(test_case, "steps"));
    if (!request && listed == 0)
        return (script){0};
    step *steps = host->allocate(preparing, (listed + ORDINARY_STEPS) * sizeof *steps);
    script result = {.steps = steps, .is_the_cases = listed > 0};
    for (size_t i = 0; i < listed; i++) {
        source part = element_of(&(source){preparing, test_case, ""}, "steps", i);
        add_listed(&result, steps, &part);
    }
    if (request) {
        writer out = {0};
        http3_write_request(&out, preparing, request);
        steps[result.count++] = stream_step(preparing, REQUEST_STREAM, &out, true);
        result.asks_for_head = is_head(host->member(request, "headers"));
    }
    for (const step *each = steps; each < steps + result.count; each++) {
        result.speaks_http3 |= each->writes_stream;
        result.asks |= each->writes_stream && each->stream == REQUEST_STREAM;
        result.resumes |= !each->writes_stream && each->type == ZERO_RTT;
    }
    if (tests_client && (result.speaks_http3 || result.resumes))
        host->reject(preparing, request ? "request" : "steps", "%sneeds tested_party \"server\"",
                     request ? "" : "a stream or a 0-RTT packet ");
    if (result.speaks_http3)
        insert_opening(&result, steps, test_case);
    return result;
}
