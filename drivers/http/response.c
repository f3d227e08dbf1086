#include "response.h"

#include "kit/wire.h"

#include <ctype.h>

cc_bytes trimmed(cc_bytes text)
{
    while (text.size && isspace(text.data[0]))
        text = rest_from(text, 1);
    while (text.size && isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Stops growing long before it could overflow. */
static uint64_t leading_number(cc_bytes text, unsigned base)
{
    uint64_t number = 0;
    for (size_t i = 0; i < text.size && number < UINT32_MAX; i++) {
        int c = tolower(text.data[i]);
        if (base == 16 ? !isxdigit(c) : !isdigit(c))
            break;
        number = number * base + (unsigned)(isdigit(c) ? c - '0' : c - 'a' + 10);
    }
    return number;
}

bool may_be_status_line(cc_bytes text)
{
    return same_bytes(first_bytes(text, 5), first_bytes(LITERAL("HTTP/"), text.size));
}

static void read_status_line(response *reply, cc_bytes line)
{
    uint64_t status = leading_number(trimmed(rest_from(line, span_until(line, " "))), 10);
    reply->status = status >= 100 && status <= 999 ? (int)status : 0;
    reply->chunked = reply->has_length = false;
    reply->stage = reply->status ? AT_FIELD : COMPLETE;
}

static bool is_interim(const response *reply)
{
    return reply->status < 200 && reply->status != 101;
}

static response_stage stage_after_fields(const response *reply)
{
    if (is_interim(reply))
        return AT_STATUS_LINE;
    if (reply->status == 101 || reply->status == 204 || reply->status == 304)
        return COMPLETE;
    if (reply->chunked)
        return AT_CHUNK_SIZE;
    if (!reply->has_length)
        return IN_BODY_UNTIL_CLOSE;
    return reply->remaining ? IN_SIZED_BODY : COMPLETE;
}

static void read_field(response *reply, cc_bytes line, response_part *part)
{
    part->kind = is_interim(reply) ? OTHER_PART : line.size ? FIELD_PART : END_OF_HEAD;
    if (line.size == 0) {
        reply->stage = stage_after_fields(reply);
        return;
    }
    part->name = first_bytes(line, span_until(line, ":"));
    cc_bytes value = part->value = trimmed(rest_from(line, part->name.size + 1));
    if (same_but_for_case(part->name, LITERAL("content-length"))) {
        reply->has_length = true;
        reply->remaining = leading_number(value, 10);
    } else if (same_but_for_case(part->name, LITERAL("transfer-encoding"))) {
        reply->chunked = value.size >= 7 &&
                         same_but_for_case(rest_from(value, value.size - 7), LITERAL("chunked"));
    }
}

static response_part read_body(response *reply, cc_bytes data)
{
    if (reply->stage != IN_BODY_UNTIL_CLOSE) {
        data = first_bytes(data, reply->remaining);
        reply->remaining -= data.size;
        if (reply->remaining == 0)
            reply->stage = reply->stage == IN_CHUNK ? AT_CHUNK_END : COMPLETE;
    }
    return (response_part){.kind = BODY_PART, .size = data.size, .value = data};
}

response_part response_read(response *reply, cc_bytes data)
{
    if (reply->stage == IN_SIZED_BODY || reply->stage == IN_CHUNK ||
        reply->stage == IN_BODY_UNTIL_CLOSE)
        return read_body(reply, data);
    if (reply->stage == AT_STATUS_LINE && !may_be_status_line(data))
        *reply = (response){.stage = COMPLETE};
    reader in = read_from(data);
    cc_bytes line = take_line(&in);
    if (in.failed || reply->stage == COMPLETE)
        return (response_part){0};
    response_part part = {.size = data.size - in.rest.size};
    if (reply->stage == AT_STATUS_LINE) {
        read_status_line(reply, line);
    } else if (reply->stage == AT_FIELD) {
        read_field(reply, line, &part);
    } else if (reply->stage == AT_CHUNK_SIZE) {
        reply->remaining = leading_number(line, 16);
        reply->stage = reply->remaining ? IN_CHUNK : AT_TRAILER;
    } else if (reply->stage == AT_CHUNK_END) {
        reply->stage = AT_CHUNK_SIZE;
    } else if (line.size == 0) {
        reply->stage = COMPLETE;
    }
    return part;
}
