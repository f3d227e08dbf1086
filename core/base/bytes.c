#include "base/bytes.h"

#include "base/text.h"

#include <openssl/crypto.h>
#include <stdint.h>
#include <string.h>

static bool too_large(failure *why)
{
    return bad_input(why, "the bytes come to more than the limit of %d MiB", MAX_BYTES_SIZE >> 20);
}

static bool measure_hex(const json_t *hex, size_t *size, failure *why)
{
    size_t digits = json_string_length(hex);
    *size = digits / 2;
    return (json_is_string(hex) && digits % 2 == 0 &&
            strspn(json_string_value(hex), "0123456789abcdefABCDEF") == digits) ||
           bad_input(why, "\"hex\" must be a string of pairs of hexadecimal digits");
}

static bool measure_repeat(const json_t *notation, size_t *size, failure *why)
{
    json_int_t count = json_integer_at(notation, "count", -1);
    if (count < 0)
        return bad_input(why, "\"repeat\" needs a \"count\", a whole number from 0");
    if (!bytes_measure(json_object_get(notation, "repeat"), size, why))
        return false;
    if (count > MAX_BYTES_SIZE)
        return too_large(why);
    *size *= (size_t)count;
    return true;
}

bool bytes_measure(const json_t *notation, size_t *size, failure *why)
{
    *size = 0;
    if (json_is_string(notation)) {
        *size = json_string_length(notation);
    } else if (json_is_array(notation)) {
        for (size_t i = 0, part; i < json_array_size(notation); i++) {
            if (!bytes_measure(json_array_get(notation, i), &part, why))
                return false;
            *size += part;
        }
    } else if (json_object_size(notation) == 1 && json_object_get(notation, "hex")) {
        if (!measure_hex(json_object_get(notation, "hex"), size, why))
            return false;
    } else if (json_object_size(notation) <= 2 && json_object_get(notation, "repeat")) {
        if (!measure_repeat(notation, size, why))
            return false;
    } else {
        return bad_input(why, "must be bytes: a string, {\"hex\": \"00ff\"}, "
                              "{\"repeat\": \"a\", \"count\": 5}, or an array of those");
    }
    return *size <= MAX_BYTES_SIZE || too_large(why);
}

char *bytes_expand(const json_t *notation, char *out)
{
    if (json_is_string(notation))
        return mempcpy(out, json_string_value(notation), json_string_length(notation));
    for (size_t i = 0; i < json_array_size(notation); i++)
        out = bytes_expand(json_array_get(notation, i), out);
    for (const char *hex = json_text_at(notation, "hex", ""); *hex; hex += 2)
        *out++ = (char)(OPENSSL_hexchar2int((unsigned char)hex[0]) * 16 +
                        OPENSSL_hexchar2int((unsigned char)hex[1]));
    json_int_t count = json_integer_at(notation, "count", 0);
    if (count > 0) {
        const char *first = out;
        out = bytes_expand(json_object_get(notation, "repeat"), out);
        /* Each copy doubles what there is. */
        for (const char *end = first + (out - first) * count; out < end;)
            out = mempcpy(out, first, (size_t)(out - first < end - out ? out - first : end - out));
    }
    return out;
}

bool bytes_add(buffer *out, const json_t *notation, failure *why)
{
    size_t size;
    if (!bytes_measure(notation, &size, why))
        return false;
    bytes_expand(notation, buffer_reserve(out, size));
    buffer_resize(out, out->size + size);
    return true;
}

json_t *bytes_to_json(const void *data, size_t size)
{
    json_t *text = json_stringn(size ? data : "", size);
    if (text)
        return text;
    buffer hex = {0};
    for (const unsigned char *byte = data; size--; byte++) {
        buffer_add(&hex, &"0123456789abcdef"[*byte >> 4], 1);
        buffer_add(&hex, &"0123456789abcdef"[*byte & 15], 1);
    }
    json_t *notation = json_pack("{ss}", "hex", hex.data);
    buffer_free(&hex);
    return notation;
}

json_t *text_to_json(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    buffer escaped = {0};
    add_escaped(&escaped, text, strlen(text), SIZE_MAX);
    string = json_string(escaped.data);
    buffer_free(&escaped);
    return string;
}
