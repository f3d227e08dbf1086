#include "http3.h"

#include "keys.h"

#include <nghttp3/nghttp3.h>

static const char *const frame_names[] = {[H3_DATA] = "data",
                                          [H3_HEADERS] = "headers",
                                          [H3_CANCEL_PUSH] = "cancel_push",
                                          [H3_SETTINGS] = "settings",
                                          [H3_PUSH_PROMISE] = "push_promise",
                                          [H3_GOAWAY] = "goaway",
                                          [H3_MAX_PUSH_ID] = "max_push_id"};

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
    put_varint(out, H3_HEADERS);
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
        put_varint(out, H3_DATA);
        put_sized(out, body);
    }
    put_headers(out, preparing, host->member(request, "trailers"), "request.trailers");
}
