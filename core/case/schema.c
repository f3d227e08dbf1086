#include "case/schema.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "case/harm.h"

#include <regex.h>
#include <string.h>

/* The way from a value up to the root, spelled out only for a message. */
typedef struct place {
    const struct place *parent;
    const char *key;
    size_t index;
} place;

static const struct {
    const char *name;
    const char *phrase;
    unsigned kinds;
} types[] = {
    {"string", "a string", 1U << JSON_STRING},
    {"object", "an object", 1U << JSON_OBJECT},
    {"array", "an array", 1U << JSON_ARRAY},
    {"integer", "a whole number", 1U << JSON_INTEGER},
    {"number", "a number", 1U << JSON_INTEGER | 1U << JSON_REAL},
    {"boolean", "true or false", 1U << JSON_TRUE | 1U << JSON_FALSE},
    {"null", "null", 1U << JSON_NULL},
    {"bytes", "bytes (a string, {\"hex\": ...}, {\"repeat\": ...} or an array of those)",
     1U << JSON_STRING | 1U << JSON_ARRAY | 1U << JSON_OBJECT},
};

static size_t type_count(const json_t *type)
{
    return json_is_array(type) ? json_array_size(type) : type != NULL;
}

/* An index into `types`, or its length for an unknown name. */
static size_t type_at(const json_t *type, size_t position)
{
    const char *name =
        json_string_value(json_is_array(type) ? json_array_get(type, position) : type);
    size_t i = 0;
    while (i < COUNT_OF(types) && (!name || strcmp(name, types[i].name) != 0))
        i++;
    return i;
}

static void add_place(buffer *out, const place *at)
{
    if (!at)
        return;
    add_place(out, at->parent);
    if (at->key)
        buffer_format(out, "%s%.80s", at->parent ? "." : "", at->key);
    else
        buffer_format(out, "[%zu]", at->index);
}

static bool refuse(const place *at, const char *problem, failure *why)
{
    buffer message = {0};
    add_place(&message, at);
    buffer_format(&message, "%s%s", at ? ": " : "", problem);
    failure_set(why, STATUS_BAD_INPUT, "%s", message.data);
    buffer_free(&message);
    return false;
}

/* Ends a message that was built in `problem`, which is empty if the schema offers no choice. */
static bool refuse_with(const place *at, buffer *problem, failure *why)
{
    refuse(at, problem->size ? buffer_text(problem) : "is not allowed", why);
    buffer_free(problem);
    return false;
}

static bool validate(const json_t *schema, const json_t *value, const place *at, failure *why);

static bool validate_type(const json_t *type, const json_t *value, const place *at, failure *why)
{
    size_t count = type_count(type), size;
    for (size_t i = 0; i < count; i++) {
        size_t known = type_at(type, i);
        if (types[known].kinds & 1U << json_typeof(value))
            return strcmp(types[known].name, "bytes") != 0 || bytes_measure(value, &size, why) ||
                   refuse(at, why->message, why);
    }
    buffer problem = {0};
    for (size_t i = 0; i < count; i++)
        buffer_format(&problem, "%s %s", i ? " or" : "must be", types[type_at(type, i)].phrase);
    return refuse_with(at, &problem, why);
}

static bool validate_enum(const json_t *choices, const json_t *value, const place *at, failure *why)
{
    for (size_t i = 0; i < json_array_size(choices); i++)
        if (json_equal(json_array_get(choices, i), value))
            return true;
    buffer problem = {0};
    buffer_add_text(&problem, "must be one of ");
    json_add(&problem, choices);
    return refuse_with(at, &problem, why);
}

static bool validate_range(const json_t *least, const json_t *most, double number, const char *unit,
                           const place *at, failure *why)
{
    bool low = least && number < json_number_value(least);
    if (!low && !(most && number > json_number_value(most)))
        return true;
    buffer problem = {0};
    buffer_format(&problem, "must %s at %s %.0f%s", *unit ? "have" : "be", low ? "least" : "most",
                  json_number_value(low ? least : most), unit);
    return refuse_with(at, &problem, why);
}

static bool validate_pattern(const char *pattern, const json_t *value, const place *at,
                             failure *why)
{
    regex_t compiled;
    if (!pattern || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return true;
    const char *text = json_string_value(value);
    bool matches =
        strlen(text) == json_string_length(value) && regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    if (matches)
        return true;
    buffer problem = {0};
    buffer_format(&problem, "must match %s", pattern);
    return refuse_with(at, &problem, why);
}

static bool validate_array(const json_t *schema, const json_t *array, const place *at, failure *why)
{
    if (!validate_range(json_object_get(schema, "minItems"), json_object_get(schema, "maxItems"),
                        (double)json_array_size(array), " element(s)", at, why))
        return false;
    const json_t *prefix = json_object_get(schema, "prefixItems");
    const json_t *items = json_object_get(schema, "items");
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *rule = i < json_array_size(prefix) ? json_array_get(prefix, i) : items;
        if (rule && !validate(rule, json_array_get(array, i), &(place){at, NULL, i}, why))
            return false;
    }
    return true;
}

static bool refuse_key(json_t *properties, const place *at, failure *why)
{
    buffer problem = {0};
    const char *key, *separator = "unknown key; known here are ";
    json_t *rule;
    json_object_foreach (properties, key, rule) {
        buffer_format(&problem, "%s%s", separator, key);
        separator = ", ";
    }
    return refuse_with(at, &problem, why);
}

static bool validate_object(const json_t *schema, json_t *object, const place *at, failure *why)
{
    json_t *properties = json_object_get(schema, "properties"), *member;
    const json_t *others = json_object_get(schema, "additionalProperties");
    const char *key;
    json_object_foreach (object, key, member) {
        const json_t *rule = json_object_get(properties, key);
        rule = rule ? rule : others;
        place here = {at, key, 0};
        if (properties && (!rule || json_is_false(rule)))
            return refuse_key(properties, &here, why);
        if (json_is_object(rule) && !validate(rule, member, &here, why))
            return false;
    }
    const json_t *required = json_object_get(schema, "required");
    for (size_t i = 0; i < json_array_size(required); i++) {
        key = json_string_value(json_array_get(required, i));
        if (!json_object_get(object, key))
            return refuse(&(place){at, key, 0}, "this key is required", why);
    }
    return true;
}

static bool validate_any(const json_t *choices, const json_t *value, const place *at, failure *why)
{
    buffer problem = {0};
    bool fits = false;
    for (size_t i = 0; !fits && i < json_array_size(choices); i++) {
        fits = validate(json_array_get(choices, i), value, NULL, why);
        if (!fits)
            buffer_format(&problem, "%s%s", i ? "; or " : "", why->message);
    }
    if (!fits)
        return refuse_with(at, &problem, why);
    buffer_free(&problem);
    return true;
}

static bool validate(const json_t *schema, const json_t *value, const place *at, failure *why)
{
    const json_t *type = json_object_get(schema, "type");
    const json_t *choices = json_object_get(schema, "enum");
    const json_t *alternatives = json_object_get(schema, "anyOf");
    if ((type && !validate_type(type, value, at, why)) ||
        (choices && !validate_enum(choices, value, at, why)) ||
        (alternatives && !validate_any(alternatives, value, at, why)))
        return false;
    if (json_is_number(value))
        return validate_range(json_object_get(schema, "minimum"),
                              json_object_get(schema, "maximum"), json_number_value(value), "", at,
                              why);
    if (json_is_string(value))
        return validate_pattern(json_text_at(schema, "pattern", NULL), value, at, why);
    if (json_is_array(value))
        return validate_array(schema, value, at, why);
    return !json_is_object(value) || validate_object(schema, (json_t *)value, at, why);
}

bool schema_validate(const json_t *schema, const json_t *value, failure *why)
{
    return validate(schema, value, NULL, why);
}

/* One level of a schema; check() descends. */
static const char keywords_text[] =
    "{\"type\":\"object\",\"properties\":{\"type\":{\"type\":[\"string\",\"array\"]},"
    "\"properties\":{\"type\":\"object\"},\"items\":{\"type\":\"object\"},"
    "\"required\":{\"type\":\"array\",\"items\":{\"type\":\"string\"}},"
    "\"additionalProperties\":{\"type\":[\"object\",\"boolean\"]},"
    "\"prefixItems\":{\"type\":\"array\"},\"anyOf\":{\"type\":\"array\"},"
    "\"minItems\":{\"type\":\"integer\"},\"maxItems\":{\"type\":\"integer\"},"
    "\"minimum\":{\"type\":\"number\"},\"maximum\":{\"type\":\"number\"},"
    "\"enum\":{\"type\":\"array\"},\"pattern\":{\"type\":\"string\"},"
    "\"compared\":{\"type\":\"boolean\"},"
    "\"verdict\":{\"type\":\"boolean\"},\"accepted\":{\"type\":\"array\"},"
    "\"columns\":{\"type\":\"array\",\"items\":{\"type\":\"string\"}},"
    "\"named_by\":{\"type\":\"string\"},\"raw\":{\"type\":\"object\"},\"rules\":{\"type\":"
    "\"boolean\"},"
    "\"wording\":{\"type\":\"array\",\"items\":{\"type\":\"object\",\"required\":[\"does\"],"
    "\"properties\":{\"instead_of\":{\"type\":\"object\"},\"about\":{\"type\":\"string\"},"
    "\"should\":{\"type\":\"string\"}," WORDING_PROPERTIES "}}},"
    "\"follow_on_driver\":{\"type\":\"string\"},"
    "\"tokens\":{\"type\":\"array\",\"items\":{\"type\":\"bytes\"}},"
    "\"mutants\":{\"enum\":[\"keep\",\"drop\"]},"
    "\"slow\":{\"type\":[\"boolean\",\"string\"]},"
    "\"shape\":{\"enum\":[\"value\",\"size\",\"agreement\",\"none\"]},"
    "\"description\":{\"type\":\"string\"},\"default\":{},\"examples\":{}}}";

static bool check(const json_t *keywords, const json_t *schema, const place *at, failure *why)
{
    if (!validate(keywords, schema, at, why))
        return false;
    const json_t *type = json_object_get(schema, "type");
    for (size_t i = 0; i < type_count(type); i++)
        if (type_at(type, i) == COUNT_OF(types))
            return refuse(&(place){at, "type", 0}, "unknown type", why);
    regex_t compiled;
    if (regcomp(&compiled, json_text_at(schema, "pattern", ""), REG_EXTENDED) != 0)
        return refuse(&(place){at, "pattern", 0}, "not a regular expression", why);
    regfree(&compiled);

    const char *key;
    json_t *inner;
    json_object_foreach (json_object_get(schema, "properties"), key, inner)
        if (!check(keywords, inner, &(place){at, key, 0}, why))
            return false;
    static const char *const nested[] = {"items", "additionalProperties", "prefixItems", "anyOf"};
    for (size_t n = 0; n < COUNT_OF(nested); n++) {
        place here = {at, nested[n], 0};
        inner = json_object_get(schema, nested[n]);
        if (json_is_object(inner) && !check(keywords, inner, &here, why))
            return false;
        for (size_t i = 0; i < json_array_size(inner); i++)
            if (!check(keywords, json_array_get(inner, i), &(place){&here, NULL, i}, why))
                return false;
    }
    return true;
}

bool schema_check(const json_t *schema, failure *why)
{
    json_t *keywords = json_loads(keywords_text, 0, NULL);
    bool good = check(keywords, schema, NULL, why);
    json_decref(keywords);
    return good;
}
