/* The same text as Jansson's compact form. Its own writer checks every container for cycles and
 * every character for UTF-8, which took longer than the exchanges whose results it wrote. */
#include "base/json.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_MEMBERS = 16 };

static void add_character(buffer *out, char c)
{
    if (out->capacity - out->size <= 1)
        buffer_reserve(out, 1);
    out->data[out->size++] = c;
}

static void add_string(buffer *out, const char *text, size_t size)
{
    static const char named[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    add_character(out, '"');
    const char *plain = text, *end = text + size;
    for (; text < end; text++) {
        if ((unsigned char)*text >= ' ' && *text != '"' && *text != '\\')
            continue;
        buffer_add(out, plain, (size_t)(text - plain));
        plain = text + 1;
        const char *name = memchr(named, *text, sizeof named - 1);
        if (name)
            buffer_add(out, (char[]){'\\', letters[name - named]}, 2);
        else
            buffer_format(out, "\\u%04X", (unsigned)*text);
    }
    buffer_add(out, plain, (size_t)(end - plain));
    add_character(out, '"');
}

static void add_value(buffer *out, const json_t *value, bool sorted);

static void add_object(buffer *out, json_t *object, bool sorted)
{
    const char *few[USUAL_MEMBERS];
    size_t size = json_object_size(object);
    list keys = {size <= USUAL_MEMBERS ? (void **)few : reallocate(NULL, size, sizeof *few), 0,
                 size};
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        keys.items[keys.count++] = (void *)json_object_iter_key(at);
    if (sorted)
        list_sort_texts(&keys);
    add_character(out, '{');
    for (size_t i = 0; i < keys.count; i++) {
        if (i)
            add_character(out, ',');
        add_string(out, keys.items[i], strlen(keys.items[i]));
        add_character(out, ':');
        add_value(out, json_object_iter_value(json_object_key_to_iter(keys.items[i])), sorted);
    }
    add_character(out, '}');
    if (size > USUAL_MEMBERS)
        free(keys.items);
}

static void add_value(buffer *out, const json_t *value, bool sorted)
{
    char number[32];
    if (json_is_string(value)) {
        add_string(out, json_string_value(value), json_string_length(value));
    } else if (json_is_object(value)) {
        add_object(out, (json_t *)value, sorted);
    } else if (json_is_array(value)) {
        add_character(out, '[');
        for (size_t i = 0; i < json_array_size(value); i++) {
            if (i)
                add_character(out, ',');
            add_value(out, json_array_get(value, i), sorted);
        }
        add_character(out, ']');
    } else if (json_is_integer(value)) {
        snprintf(number, sizeof number, "%lld", json_integer_value(value));
        buffer_add_text(out, number);
    } else if (json_is_real(value)) {
        buffer_add(out, number, json_dumpb(value, number, sizeof number, JSON_ENCODE_ANY));
    } else if (value) {
        buffer_add_text(out, json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false");
    }
}

void json_add(buffer *out, const json_t *value)
{
    add_value(out, value, false);
    buffer_resize(out, out->size);
}

char *json_canonical(const json_t *value)
{
    buffer text = {0};
    add_value(&text, value, true);
    return buffer_take(&text);
}
