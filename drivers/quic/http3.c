#include "http3.h"

#include "keys.h"

#include <nghttp3/nghttp3.h>

enum { DATA, HEADERS, CANCEL_PUSH = 3, SETTINGS, PUSH_PROMISE, GOAWAY = 7, MAX_PUSH_ID = 13 };
enum { CONTROL_STREAM_TYPE = 0 };

static const char *const frame_names[] = {[DATA] = "data",
                                          [HEADERS] = "headers",
                                          [CANCEL_PUSH] = "cancel_push",
                                          [SETTINGS] = "settings",
                                          [PUSH_PROMISE] = "push_promise",
                                          [GOAWAY] = "goaway",
                                          [MAX_PUSH_ID] = "max_push_id"};

static void move_buffer(writer *out, nghttp3_buf *buffer)
{
    put_bytes(out, (cc_bytes){buffer->pos, nghttp3_buf_len(buffer)});
    nghttp3_buf_free(buffer, nghttp3_mem_default());
}

/* With no dynamic table, the bytes do not depend on the server's settings. */
static void encode_section(writer *out, const nghttp3_nv *fields, size_t count)
{
    nghttp3_qpack_encoder *encoder;
    nghttp3_buf prefix = {0}, lines = {0}, instructions = {0};
    must(nghttp3_qpack_encoder_new(&encoder, 0, nghttp3_mem_default()) == 0 &&
         nghttp3_qpack_encoder_encode(encoder, &prefix, &lines, &instructions, 0, fields, count) ==
             0);
    move_buffer(out, &prefix);
    move_buffer(out, &lines);
    nghttp3_buf_free(&instructions, nghttp3_mem_default());
    nghttp3_qpack_encoder_del(encoder);
}

static void put_section(writer *out, cc_plan *preparing, const cc_value *list, const char *key)
{
    size_t count = host->length(list), size = 0;
    nghttp3_nv *fields = host->allocate(preparing, (count + 1) * sizeof *fields);
    for (size_t i = 0; i < count && size <= MAX_STREAM_SIZE; i++) {
        cc_bytes name = host->bytes(preparing, host->element(host->element(list, i), 0));
        cc_bytes value = host->bytes(preparing, host->element(host->element(list, i), 1));
        fields[i] =
            (nghttp3_nv){(uint8_t *)name.data, (uint8_t *)value.data, name.size, value.size, 0};
        size += name.size + value.size;
    }
    if (size > MAX_STREAM_SIZE)
        host->reject(preparing, key, "more than %d bytes", MAX_STREAM_SIZE);
    else
        encode_section(out, fields, count);
}

static void put_integer(writer *out, cc_plan *preparing, const cc_value *number, const char *key)
{
    if (host->integer(number, 0) > MAX_VARINT)
        host->reject(preparing, key, "a number is above 2^62-1");
    put_varint(out, (uint64_t)host->integer(number, 0));
}

void http3_write_frame(writer *out, cc_plan *preparing, const cc_value *description,
                       const char *key)
{
    const cc_value *type = host->member(description, "type"), *id = host->member(description, "id");
    const cc_value *settings = host->member(description, "settings");
    const cc_value *fields = host->member(description, "fields");
    const cc_value *length = host->member(description, "length");
    writer payload = {0};
    if (id)
        put_integer(&payload, preparing, id, key);
    for (size_t i = 0; i < 2 * host->length(settings); i++)
        put_integer(&payload, preparing, host->element(host->element(settings, i / 2), i % 2), key);
    if (fields)
        put_section(&payload, preparing, fields, key);
    put_bytes(&payload, host->bytes(preparing, host->member(description, "data")));

    if (host->kind(type) == CC_STRING)
        put_varint(out, index_of(type, frame_names, COUNT(frame_names)));
    else
        put_integer(out, preparing, type, key);
    if (length)
        put_integer(out, preparing, length, key);
    else
        put_varint(out, payload.size);
    put_bytes(out, written(&payload));
    writer_free(&payload);
}

static void put_headers(writer *out, cc_plan *preparing, const cc_value *list, const char *key)
{
    if (host->length(list) == 0)
        return;
    writer section = {0};
    put_section(&section, preparing, list, key);
    put_varint(out, HEADERS);
    put_sized(out, written(&section));
    writer_free(&section);
}

void http3_write_request(writer *out, cc_plan *preparing, const cc_value *request)
{
    put_headers(out, preparing, host->member(request, "headers"), "request.headers");
    cc_bytes body = host->bytes(preparing, host->member(request, "body"));
    if (body.size > MAX_STREAM_SIZE) {
        host->reject(preparing, "request.body", "more than %d bytes", MAX_STREAM_SIZE);
    } else if (body.size > 0) {
        put_varint(out, DATA);
        put_sized(out, body);
    }
    put_headers(out, preparing, host->member(request, "trailers"), "request.trailers");
}

static void take_status(response *result, cc_bytes digits)
{
    unsigned status = 0;
    for (size_t i = 0; i < digits.size; i++) {
        result->unreadable |= digits.size != 3 || digits.data[i] < '0' || digits.data[i] > '9';
        status = 10 * status + digits.data[i] - '0';
    }
    result->status = status >= 200 && !result->unreadable ? status : 0;
}

static void take_field(response *result, const nghttp3_qpack_nv *field)
{
    nghttp3_vec text = nghttp3_rcbuf_get_buf(field->value);
    if (field->token == NGHTTP3_QPACK_TOKEN__STATUS)
        take_status(result, (cc_bytes){text.base, text.len});
    if (field->token == NGHTTP3_QPACK_TOKEN_LOCATION && result->status && !result->location.size)
        put_bytes(&result->location, (cc_bytes){text.base, text.len});
    nghttp3_rcbuf_decref(field->name);
    nghttp3_rcbuf_decref(field->value);
}

static void read_section(response *result, cc_bytes section)
{
    nghttp3_qpack_decoder *decoder;
    nghttp3_qpack_stream_context *context;
    must(nghttp3_qpack_decoder_new(&decoder, 0, 0, nghttp3_mem_default()) == 0 &&
         nghttp3_qpack_stream_context_new(&context, 0, nghttp3_mem_default()) == 0);
    for (uint8_t flags = 0; !result->unreadable && !(flags & NGHTTP3_QPACK_DECODE_FLAG_FINAL);) {
        nghttp3_qpack_nv field;
        nghttp3_ssize used = nghttp3_qpack_decoder_read_request(decoder, context, &field, &flags,
                                                                section.data, section.size, 1);
        if (used >= 0 && flags & NGHTTP3_QPACK_DECODE_FLAG_EMIT)
            take_field(result, &field);
        else if (used < 0 || !(flags & NGHTTP3_QPACK_DECODE_FLAG_FINAL))
            result->unreadable = true;
        section = rest_from(section, (size_t)used);
    }
    nghttp3_qpack_stream_context_del(context);
    nghttp3_qpack_decoder_del(decoder);
}

void response_read(response *result, cc_bytes stream)
{
    response_free(result);
    for (reader in = read_from(stream); in.rest.size > 0 && !result->unreadable;) {
        uint64_t type = take_varint(&in), length = take_varint(&in);
        cc_bytes payload = take_bytes(&in, smaller(length, in.rest.size));
        if (type == HEADERS && !result->status && !in.failed && payload.size == length)
            read_section(result, payload);
        if (type == DATA)
            put_bytes(&result->body, payload);
    }
}

void response_free(response *result)
{
    writer_free(&result->location);
    writer_free(&result->body);
    *result = (response){0};
}

cc_value *http3_settings(cc_bytes stream)
{
    static const char *const names[] = {
        [1] = "qpack_max_table_capacity", [7] = "qpack_blocked_streams"};
    reader in = read_from(stream);
    bool announced = take_varint(&in) == CONTROL_STREAM_TYPE && take_varint(&in) == SETTINGS;
    reader list = read_from(take_sized(&in));
    if (!announced || in.failed)
        return NULL;
    uint64_t values[COUNT(names)] = {0};
    while (list.rest.size > 0) {
        uint64_t id = take_varint(&list), value = take_varint(&list);
        if (id < COUNT(names))
            values[id] = value;
    }
    cc_value *settings = host->new_object();
    for (size_t id = 0; id < COUNT(names); id++)
        if (names[id])
            host->set(settings, names[id], host->new_integer((int64_t)values[id]));
    return settings;
}
