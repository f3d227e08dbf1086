#include "base/json.h"

#include "base/files.h"
#include "base/json_quick.h"
#include "base/json_reader.h"
#include "base/json_slips.h"

#include <string.h>

json_t *json_parse(const char *text, size_t size, json_error_t *error)
{
    json_t *value = json_parse_quickly(text, size);
    if (value)
        return value;
    value =
        json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_ANY, error);
    if (!value && error)
        json_name_slip(text, size, error);
    return value;
}

json_t *json_read_file(const char *path, failure *why)
{
    json_reader reader;
    json_t *value = NULL;
    bool read = json_reader_open(&reader, path, why) && json_reader_only(&reader, &value, why);
    json_reader_close(&reader);
    if (read)
        return value;
    json_decref(value);
    return NULL;
}

static int add_piece(const char *piece, size_t size, void *out)
{
    buffer_add(out, piece, size);
    return 0;
}

bool json_write_file(const char *path, const json_t *value, failure *why)
{
    buffer text = {0};
    json_dump_callback(value, add_piece, &text, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    buffer_add_text(&text, "\n");
    bool written = file_replace(path, text.data, text.size, why);
    buffer_free(&text);
    return written;
}

void json_add_plain(buffer *out, const json_t *value)
{
    if (json_is_string(value))
        buffer_add(out, json_string_value(value), json_string_length(value));
    else
        json_add(out, value);
}

const char *json_text_at(const json_t *object, const char *key, const char *fallback)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : fallback;
}

json_int_t json_integer_at(const json_t *object, const char *key, json_int_t fallback)
{
    const json_t *member = json_object_get(object, key);
    return json_is_integer(member) ? json_integer_value(member) : fallback;
}

void json_count(json_t *object, const char *key, json_int_t amount)
{
    json_object_set_new(object, key, json_integer(json_integer_at(object, key, 0) + amount));
}

bool json_has_text(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *element = json_string_value(json_array_get(array, i));
        if (element && strcmp(element, text) == 0)
            return true;
    }
    return false;
}

json_t *json_object_at(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}
