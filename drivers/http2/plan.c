#include "plan.h"

#include "hpack.h"
#include "proxy.h"

#include <stdlib.h>

enum { MOST_REPEATED_SIZE = 1024 };

typedef struct builder {
    cc_plan *making;
    const char *scheme;
    script made; /* on the heap */
    uint32_t last_stream;
} builder;

static step *add_step(builder *self, frame header, cc_bytes payload)
{
    script *made = &self->made;
    made->steps = with_room(made->steps, made->count, sizeof(step));
    made->steps[made->count] = (step){.header = header,
                                      .length = -1,
                                      .payload = host->join(self->making, &payload, 1),
                                      .over_frame_size = -1,
                                      .over_stream_limit = -1};
    if (header.type == HEADERS && (header.stream & LARGEST_31_BITS) > self->last_stream)
        self->last_stream = header.stream & LARGEST_31_BITS;
    return &made->steps[made->count++];
}

/* A number, or a name that stands for its index. */
static uint32_t number_of(const cc_value *value, const char *const *names, size_t count)
{
    const char *name = host->text(value, "");
    for (uint32_t i = 0; i < count; i++)
        if (names[i] && strcmp(names[i], name) == 0)
            return i;
    return (uint32_t)host->integer(value, 0);
}

static uint8_t type_of(const cc_value *value)
{
    for (int type = 0; type < FRAME_TYPES; type++)
        if (strcmp(kind_of((uint8_t)type)->name, host->text(value, "")) == 0)
            return (uint8_t)type;
    return (uint8_t)host->integer(value, 0);
}

static uint8_t flags_of(const cc_value *list)
{
    static const char *const names[] = {[END_STREAM] = "END_STREAM",
                                        [END_HEADERS] = "END_HEADERS",
                                        [PADDED] = "PADDED",
                                        [HAS_PRIORITY] = "PRIORITY"};
    uint32_t flags = 0;
    for (size_t i = 0; i < host->length(list); i++) {
        const cc_value *flag = host->element(list, i);
        bool is_ack = strcmp(host->text(flag, ""), "ACK") == 0;
        flags |= is_ack ? ACK : number_of(flag, names, COUNT(names));
    }
    return (uint8_t)flags;
}

static void put_if_given(writer *out, const cc_value *given, const char *key, size_t width)
{
    if (host->member(given, key))
        put_number(out, width, number_of(host->member(given, key), error_names, ERROR_CODES));
}

/* All that comes before a field block, in the order of RFC 9113 section 6. */
static void put_fixed_parts(writer *out, const cc_value *given)
{
    const cc_value *pairs = host->member(given, "settings");
    put_if_given(out, given, host->member(given, "pad_length") ? "pad_length" : "padding", 1);
    put_if_given(out, given, "depends_on", 4);
    put_if_given(out, given, "weight", 1);
    put_if_given(out, given, "promised", 4);
    put_if_given(out, given, "last_stream", 4);
    put_if_given(out, given, "code", 4);
    put_if_given(out, given, "increment", 4);
    for (size_t i = 0; i < host->length(pairs); i++) {
        const cc_value *pair = host->element(pairs, i);
        put_number(out, 2, number_of(host->element(pair, 0), setting_names, SETTING_IDS));
        put_number(out, 4, (uint64_t)host->integer(host->element(pair, 1), 0));
    }
}

static void add_frame(builder *self, const cc_value *given)
{
    const cc_value *fields = host->member(given, "fields");
    writer payload = {0};
    put_fixed_parts(&payload, given);
    size_t block_at = payload.size;
    put_fields(self->making, &payload, fields, self->scheme);
    put_bytes(&payload, host->bytes(self->making, host->member(given, "payload")));
    for (int64_t i = host->integer(host->member(given, "padding"), 0); i > 0; i--)
        put_number(&payload, 1, 0);
    frame header = {.type = type_of(host->member(given, "type")),
                    .flags = flags_of(host->member(given, "flags")),
                    .stream = (uint32_t)host->integer(host->member(given, "stream"), 0)};
    step *added = add_step(self, header, written(&payload));
    added->length = host->integer(host->member(given, "length"), -1);
    added->opens_block = fields && header.type == HEADERS;
    added->block_at = block_at;
    added->over_frame_size = host->integer(host->member(given, "over_frame_size"), -1);
    added->over_stream_limit = host->integer(host->member(given, "over_stream_limit"), -1);
    if (payload.size > LARGEST_FRAME && added->length < 0)
        host->reject(self->making, "frames", "a frame's length cannot state 16 MiB or more");
    if (added->over_stream_limit >= 0 &&
        (payload.size > MOST_REPEATED_SIZE || added->over_frame_size >= 0))
        host->reject(self->making, "frames",
                     "a frame with over_stream_limit holds at most %d bytes", MOST_REPEATED_SIZE);
    writer_free(&payload);
}

/* In as many frames as it takes. It empties `block`. */
static void add_block(builder *self, uint32_t id, writer *block, bool is_last)
{
    frame header = {.type = HEADERS, .flags = is_last ? END_STREAM : 0, .stream = id};
    cc_bytes rest = written(block);
    do {
        cc_bytes part = first_bytes(rest, FIRST_FRAME_SIZE);
        rest = rest_from(rest, part.size);
        header.flags |= rest.size ? 0 : END_HEADERS;
        add_step(self, header, part)->opens_block = header.type == HEADERS;
        header = (frame){.type = CONTINUATION, .stream = id};
    } while (rest.size);
    writer_free(block);
}

static cc_bytes bytes_or(builder *self, const cc_value *given, const char *key, const char *usual)
{
    const cc_value *value = host->member(given, key);
    return value ? host->bytes(self->making, value) : text_bytes(usual);
}

static void add_request(builder *self, const cc_value *given)
{
    const cc_value *trailers = host->member(given, "trailers");
    cc_bytes body = bytes_or(self, given, "body", "");
    uint32_t id = (self->last_stream + 1) | 1;
    writer block = {0};
    put_request_head(&block, bytes_or(self, given, "method", "GET"), self->scheme,
                     bytes_or(self, given, "path", "/"));
    put_fields(self->making, &block, host->member(given, "fields"), self->scheme);
    add_block(self, id, &block, !body.size && !trailers);
    while (body.size) {
        cc_bytes part = first_bytes(body, FIRST_FRAME_SIZE);
        body = rest_from(body, part.size);
        uint8_t flags = body.size || trailers ? 0 : END_STREAM;
        add_step(self, (frame){.type = DATA, .flags = flags, .stream = id}, part);
    }
    if (trailers) {
        put_fields(self->making, &block, trailers, self->scheme);
        add_block(self, id, &block, true);
    }
    add_step(self, (frame){0}, (cc_bytes){0})->wait = RESPONSES;
}

static void add_element(builder *self, const cc_value *given, size_t index)
{
    static const char *const waits[] = {
        [RESPONSES] = "responses", [QUIET] = "quiet", [CLOSE] = "close"};
    const char *key = host->next_key(given, NULL);
    const cc_value *only = key && !host->next_key(given, key) ? host->member(given, key) : NULL;
    if (only && strcmp(key, "request") == 0)
        add_request(self, only);
    else if (only && strcmp(key, "bytes") == 0)
        add_step(self, (frame){0}, host->bytes(self->making, only))->is_raw = true;
    else if (only && strcmp(key, "wait") == 0)
        add_step(self, (frame){0}, (cc_bytes){0})->wait = number_of(only, waits, COUNT(waits));
    else if (host->member(given, "type") && !host->member(given, "request") &&
             !host->member(given, "bytes") && !host->member(given, "wait"))
        add_frame(self, given);
    else
        host->reject(self->making, "frames",
                     "element %zu must be a frame with a type, or have just one of the keys "
                     "request, bytes and wait",
                     index);
}

static script script_of(cc_plan *making, const cc_value *frames, const char *scheme)
{
    builder self = {making, scheme, {0}, 0};
    for (size_t i = 0; i < host->length(frames); i++)
        add_element(&self, host->element(frames, i), i);
    script kept = {host->allocate(making, self.made.count * sizeof(step)), self.made.count};
    if (kept.count)
        memcpy(kept.steps, self.made.steps, kept.count * sizeof(step));
    free(self.made.steps);
    return kept;
}

/* Reads the case as a server with the first settings would, if that never said a word. */
static void rehearse(connection *link, h2_plan *made)
{
    writer out = {0};
    put_opening(&out, made);
    link->is_odd = made->has_preface;
    for (size_t i = 0; i < made->in_clear.count; i++) {
        const step *next = &made->in_clear.steps[i];
        made->opens_many_streams |= next->over_stream_limit >= 0;
        if (!next->wait && !put_step(&out, next, &first_settings, &(bool){false}))
            link->is_odd = true;
    }
    read_sent(link, written(&out));
    add_late_breaches(link);
    writer_free(&out);
}

static bool is_ordinary(const connection *link)
{
    for (size_t i = 0; i < link->stream_count; i++)
        if (!link->streams[i].is_sent)
            return false;
    return !link->is_odd && !is_at_fault(link) && is_between_frames(link);
}

const void *prepare_frames(cc_plan *making, const cc_value *test_case)
{
    h2_plan *made = host->allocate(making, sizeof *made);
    const cc_value *frames = host->member(test_case, "frames");
    made->in_clear = script_of(making, frames, "http");
    made->over_tls = script_of(making, frames, "https");
    made->has_preface = host->member(test_case, "preface");
    made->preface = host->bytes(making, host->member(test_case, "preface"));
    made->alpn = host->text(host->member(test_case, "alpn"), NULL);
    made->needs_tls = made->alpn || host->boolean(host->member(test_case, "tls"), false);
    if (made->alpn && (made->has_preface || made->in_clear.count))
        host->reject(making, "alpn", "such a case ends with the handshake, and sends nothing");
    connection link;
    connection_begin(&link);
    rehearse(&link, made);
    plan_for_upstream(making, test_case, &link, &made->for_upstream);
    /* Servers may differ in how they refuse, and the oracle accuses by itself. */
    if (!is_ordinary(&link) || made->for_upstream.script_count) {
        made->for_upstream.traits = TRAIT(UNUSUAL);
        allow_any_answer(making);
    }
    connection_free(&link);
    return made;
}
