#include "json_text.h"

#include "values.h"

#include <stdio.h>

void put_comma(writer *out)
{
    if (out->size > 0 && out->data[out->size - 1] != '[' && out->data[out->size - 1] != '{')
        put_bytes(out, LITERAL(","));
}

void put_decimal(writer *out, uint64_t number)
{
    uint8_t digits[sizeof "18446744073709551615"], *end = digits + sizeof digits, *first = end;
    do
        *--first = (uint8_t)('0' + number % 10);
    while (number /= 10);
    put_bytes(out, (cc_bytes){first, (size_t)(end - first)});
}

void put_truth(writer *out, bool truth)
{
    put_bytes(out, truth ? LITERAL("true") : LITERAL("false"));
}

static bool is_utf8(cc_bytes bytes)
{
    cc_value *value = host->new_bytes(bytes);
    bool text = host->kind(value) == CC_STRING;
    host->release(value);
    return text;
}

static void put_escape(writer *out, uint8_t octet)
{
    static const char named[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *name = memchr(named, octet, sizeof named - 1);
    char escape[sizeof "\\u0000"] = {'\\', (char)(name ? letters[name - named] : 0)};
    if (!name)
        snprintf(escape, sizeof escape, "\\u%04X", octet);
    put_bytes(out, text_bytes(escape));
}

void put_json_bytes(writer *out, cc_bytes bytes)
{
    size_t start = out->size, plain = 0;
    bool ascii = true;
    put_bytes(out, LITERAL("\""));
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t octet = bytes.data[i];
        if ((int8_t)octet >= ' ' && octet != '"' && octet != '\\')
            continue;
        if (octet > INT8_MAX) {
            ascii = false;
            continue;
        }
        put_bytes(out, (cc_bytes){bytes.data + plain, i - plain});
        put_escape(out, octet);
        plain = i + 1;
    }
    put_bytes(out, rest_from(bytes, plain));
    put_bytes(out, LITERAL("\""));
    if (ascii || is_utf8(bytes))
        return;
    out->size = start;
    put_bytes(out, LITERAL("{\"hex\":\""));
    put_hex(out, bytes);
    put_bytes(out, LITERAL("\"}"));
}
