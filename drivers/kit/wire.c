#include "wire.h"

#include <stdlib.h>
#include <string.h>

static bool make_room(writer *out, size_t size)
{
    if (size <= out->capacity - out->size)
        return true;
    if (out->fixed)
        return false;
    out->capacity = 2 * (out->size + size) + 256;
    uint8_t *grown = realloc(out->data, out->capacity);
    if (!grown)
        abort();
    out->data = grown;
    return true;
}

void put_bytes(writer *out, cc_bytes bytes)
{
    if (!make_room(out, bytes.size)) {
        out->overflowed = true;
    } else if (bytes.size > 0) {
        memcpy(out->data + out->size, bytes.data, bytes.size);
        out->size += bytes.size;
    }
}

static void store_number(uint8_t *place, size_t width, uint64_t number)
{
    for (size_t i = width; i > 0; i--, number >>= 8)
        place[i - 1] = (uint8_t)number;
}

void put_number(writer *out, size_t width, uint64_t number)
{
    uint8_t octets[sizeof number];
    store_number(octets, width, number);
    put_bytes(out, (cc_bytes){octets, width});
}

void put_hex(writer *out, cc_bytes bytes)
{
    static const uint8_t digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++) {
        put_number(out, 1, digits[bytes.data[i] >> 4]);
        put_number(out, 1, digits[bytes.data[i] & 0xf]);
    }
}

cc_bytes written(const writer *out)
{
    return (cc_bytes){out->data, out->size};
}

void writer_free(writer *out)
{
    if (!out->fixed)
        free(out->data);
    *out = (writer){0};
}

length_field begin_block(writer *out, size_t width)
{
    size_t at = out->size;
    put_number(out, width, 0);
    return (length_field){at, out->size - at, out->size};
}

void end_block(writer *out, length_field field)
{
    end_block_stating(out, field, -1);
}

void end_block_stating(writer *out, length_field field, int64_t length)
{
    if (field.width == 0)
        return;
    uint64_t stated = length < 0 ? out->size - field.counts_from : (uint64_t)length;
    out->overflowed |= stated >> 8 * field.width != 0;
    store_number(out->data + field.at, field.width, stated);
}

void put_block(writer *out, size_t width, cc_bytes content)
{
    length_field length = begin_block(out, width);
    put_bytes(out, content);
    end_block(out, length);
}

reader read_from(cc_bytes bytes)
{
    return (reader){.rest = bytes};
}

cc_bytes take_bytes(reader *in, size_t count)
{
    if (in->failed || count > in->rest.size)
        *in = (reader){.failed = true};
    cc_bytes taken = first_bytes(in->rest, count);
    in->rest = rest_from(in->rest, count);
    return taken;
}

uint32_t take_number(reader *in, size_t width)
{
    cc_bytes octets = take_bytes(in, width);
    uint32_t number = 0;
    for (size_t i = 0; i < octets.size; i++)
        number = number << 8 | octets.data[i];
    return number;
}

reader take_block(reader *in, size_t width)
{
    cc_bytes content = take_bytes(in, take_number(in, width));
    return (reader){content, in->failed};
}

cc_bytes take_line(reader *in)
{
    const uint8_t *end = in->rest.size ? memchr(in->rest.data, '\n', in->rest.size) : NULL;
    cc_bytes line = take_bytes(in, end ? (size_t)(end - in->rest.data) : SIZE_MAX);
    take_bytes(in, 1);
    line.size -= line.size > 0 && line.data[line.size - 1] == '\r';
    return line;
}

uint32_t number_in(cc_bytes bytes, size_t offset, size_t width)
{
    reader in = read_from(rest_from(bytes, offset));
    return take_number(&in, width);
}
