#include "engine/values.h"

#include "base/bytes.h"

#include <string.h>

static cc_kind kind(const cc_value *value)
{
    static const cc_kind kinds[] = {
        [JSON_OBJECT] = CC_OBJECT,   [JSON_ARRAY] = CC_ARRAY, [JSON_STRING] = CC_STRING,
        [JSON_INTEGER] = CC_INTEGER, [JSON_REAL] = CC_REAL,   [JSON_TRUE] = CC_BOOLEAN,
        [JSON_FALSE] = CC_BOOLEAN,   [JSON_NULL] = CC_NULL};
    return value ? kinds[json_typeof(as_json(value))] : CC_ABSENT;
}

static const cc_value *member(const cc_value *object, const char *key)
{
    return as_value(json_object_get(as_json(object), key));
}

static const char *next_key(const cc_value *object, const char *previous)
{
    json_t *json = as_json(object);
    return json_object_iter_key(
        previous ? json_object_iter_next(json, json_object_iter_at(json, previous))
                 : json_object_iter(json));
}

static size_t length(const cc_value *array)
{
    return json_array_size(as_json(array));
}

static const cc_value *element(const cc_value *array, size_t index)
{
    return as_value(json_array_get(as_json(array), index));
}

static bool boolean(const cc_value *value, bool fallback)
{
    return kind(value) == CC_BOOLEAN ? json_is_true(as_json(value)) : fallback;
}

static int64_t integer(const cc_value *value, int64_t fallback)
{
    return kind(value) == CC_INTEGER ? json_integer_value(as_json(value)) : fallback;
}

static const char *text(const cc_value *value, const char *fallback)
{
    const char *string = json_string_value(as_json(value));
    return string && strlen(string) == json_string_length(as_json(value)) ? string : fallback;
}

static cc_value *new_null(void)
{
    return as_value(json_null());
}

static cc_value *new_boolean(bool truth)
{
    return as_value(json_boolean(truth));
}

static cc_value *new_integer(int64_t number)
{
    return as_value(json_integer(number));
}

static cc_value *new_text(const char *string)
{
    return as_value(bytes_to_json(string, strlen(string)));
}

static cc_value *new_bytes(cc_bytes bytes)
{
    return as_value(bytes_to_json(bytes.data, bytes.size));
}

static cc_value *new_array(void)
{
    return as_value(json_array());
}

static cc_value *new_object(void)
{
    return as_value(json_object());
}

static cc_value *parse(cc_bytes json)
{
    return as_value(json_parse((const char *)json.data, json.size, NULL));
}

static void append(cc_value *array, cc_value *added)
{
    json_array_append_new(as_json(array), as_json(added));
}

static void set(cc_value *object, const char *key, cc_value *added)
{
    json_object_set_new(as_json(object), key, as_json(added));
}

static void release(cc_value *value)
{
    json_decref(as_json(value));
}

static cc_value *copy(const cc_value *value)
{
    return (cc_value *)json_deep_copy(as_json(value));
}

static void splice(cc_value *array, size_t index, size_t count, cc_value *added)
{
    while (count > 0 && json_array_remove(as_json(array), index) == 0)
        count--;
    if (added)
        json_array_insert_new(as_json(array), index, as_json(added));
}

static void unset(cc_value *object, const char *key)
{
    json_object_del(as_json(object), key);
}

void values_fill_host(cc_host *host)
{
    host->splice = splice;
    host->unset = unset;
    host->copy = copy;
    host->kind = kind;
    host->member = member;
    host->next_key = next_key;
    host->length = length;
    host->element = element;
    host->boolean = boolean;
    host->integer = integer;
    host->text = text;
    host->new_null = new_null;
    host->new_boolean = new_boolean;
    host->new_integer = new_integer;
    host->new_text = new_text;
    host->new_bytes = new_bytes;
    host->new_array = new_array;
    host->new_object = new_object;
    host->parse = parse;
    host->append = append;
    host->set = set;
    host->release = release;
}
