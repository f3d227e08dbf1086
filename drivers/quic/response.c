#include "response.h"

#include "http3.h"
#include "keys.h"

#include <nghttp3/nghttp3.h>

enum { CONTROL_STREAM_TYPE = 0 };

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
    nghttp3_qpack_decoder *decoder = NULL;
    nghttp3_qpack_stream_context *context = NULL;
    must(nghttp3_qpack_decoder_new(&decoder, 0, 0, nghttp3_mem_default()) == 0 &&
         nghttp3_qpack_stream_context_new(&context, 0, nghttp3_mem_default()) == 0);
    for (uint8_t flags = 0; !result->unreadable && !(flags & NGHTTP3_QPACK_DECODE_FLAG_FINAL);) {
        nghttp3_qpack_nv field = {0};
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
        if (type == H3_HEADERS && !result->status && !in.failed && payload.size == length)
            read_section(result, payload);
        if (type == H3_DATA)
            put_bytes(&result->body, payload);
    }
}

void response_free(response *result)
{
    writer_free(&result->location);
    writer_free(&result->body);
    *result = (response){0};
}

cc_value *settings_read(cc_bytes stream)
{
    static const char *const names[] = {
        [1] = "qpack_max_table_capacity", [7] = "qpack_blocked_streams"};
    reader in = read_from(stream);
    uint64_t stream_type = take_varint(&in), frame_type = take_varint(&in);
    reader list = read_from(take_sized(&in));
    if (stream_type != CONTROL_STREAM_TYPE || frame_type != H3_SETTINGS || in.failed)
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
