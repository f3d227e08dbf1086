#include "stage/case_shape.h"

#include "base/bytes.h"
#include "base/digest.h"
#include "base/memory.h"
#include "case/test_case.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TERSE_TEXT = 200 };

#define STRING "{\"type\":\"string\"}"
#define ANYTHING "{\"type\":[\"string\",\"integer\",\"boolean\",\"array\",\"object\"]}"
#define HEX                                                                                        \
    "{\"type\":\"object\",\"properties\":{\"hex\":" STRING "},\"required\":[\"hex\"],"             \
    "\"additionalProperties\":false}"
#define BLANK                                                                                      \
    "{\"type\":\"object\",\"properties\":{\"axis\":" STRING "},\"required\":[\"axis\"],"           \
    "\"additionalProperties\":false}"
#define REPEAT                                                                                     \
    "{\"type\":\"object\",\"properties\":{\"repeat\":{\"anyOf\":[" STRING "," HEX "]},"            \
    "\"count\":{\"anyOf\":[{\"type\":\"integer\"}," BLANK                                          \
    "]}},\"required\":[\"repeat\",\"count\"],"                                                     \
    "\"additionalProperties\":false}"

static const char bytes_shape_text[] =
    "{\"anyOf\":[" STRING "," HEX "," REPEAT ",{\"type\":\"array\",\"items\":{\"anyOf\":[" STRING
    "," HEX "," REPEAT "," BLANK "]}}]}";

static bool has_type(const json_t *schema, const char *name)
{
    return strcmp(json_text_at(schema, "type", ""), name) == 0 ||
           json_has_text(json_object_get(schema, "type"), name);
}

json_t *object_shape(json_t *properties)
{
    json_t *required = json_array(), *rule;
    const char *key;
    json_object_foreach (properties, key, rule)
        json_array_append_new(required, json_string(key));
    return json_pack("{ss so so sb}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", false);
}

static json_t *standard_shape(const json_t *schema);

static json_t *any_of(const json_t *schemas)
{
    json_t *shapes = json_array();
    for (size_t i = 0; i < json_array_size(schemas); i++)
        json_array_append_new(shapes, standard_shape(json_array_get(schemas, i)));
    return json_pack("{so}", "anyOf", shapes);
}

/* "bytes" may be one of several types. */
static json_t *bytes_shape(const json_t *schema)
{
    json_t *shape = json_loads(bytes_shape_text, 0, NULL), *type;
    size_t index;
    json_array_foreach (json_object_get(schema, "type"), index, type) {
        json_t *alone = json_copy((json_t *)schema);
        json_object_set(alone, "type", type);
        if (!has_type(alone, "bytes"))
            json_array_append_new(json_object_get(shape, "anyOf"), standard_shape(alone));
        json_decref(alone);
    }
    return shape;
}

static json_t *standard_shape(const json_t *schema)
{
    if (has_type(schema, "bytes"))
        return bytes_shape(schema);
    if (json_object_get(schema, "anyOf"))
        return any_of(json_object_get(schema, "anyOf"));
    json_t *shape =
        json_pack("{sO* sO* sO* sO*}", "type", json_object_get(schema, "type"), "enum",
                  json_object_get(schema, "enum"), "required", json_object_get(schema, "required"),
                  "minItems", json_object_get(schema, "minItems"));
    json_t *items = json_object_get(schema, "items"),
           *tuple = json_object_get(schema, "prefixItems");
    /* OpenAI refuses an array that does not say what it holds. */
    if (items || tuple || has_type(schema, "array"))
        json_object_set_new(shape, "items", tuple ? any_of(tuple) : standard_shape(items));
    json_t *others = json_object_get(schema, "additionalProperties"), *rule;
    json_t *properties = json_object_get(schema, "properties"), *shapes = json_object();
    const char *key;
    json_object_foreach (properties, key, rule)
        json_object_set_new(shapes, key, standard_shape(rule));
    if (properties)
        json_object_set(shape, "properties", shapes);
    if (properties || others)
        json_object_set_new(shape, "additionalProperties",
                            json_is_object(others) ? standard_shape(others) : json_false());
    json_decref(shapes);
    return shape;
}

static json_t *axis_shape(const char *kind)
{
    json_t *span = object_shape(
        json_pack("{s{ss} s{ss}}", "min", "type", "integer", "max", "type", "integer"));
    return object_shape(json_pack("{s{ss} s{ss so}}", "axis", "type", "string", kind, "type",
                                  "array", "items", span));
}

/* Each key has a type, since Ollama takes an empty schema to mean an object. */
static json_t *condition_shape(void)
{
    return json_loads("{\"type\":\"object\",\"additionalProperties\":false,\"properties\":{"
                      "\"min\":{\"type\":\"integer\"},\"max\":{\"type\":\"integer\"},"
                      "\"any\":{\"type\":\"array\"},\"all\":{\"type\":\"array\"},\"absent\":{"
                      "\"type\":\"boolean\"},"
                      "\"has\":" ANYTHING ",\"lacks\":" ANYTHING ",\"every\":" ANYTHING
                      ",\"matches\":" STRING "}}",
                      0, NULL);
}

/* Makes a standard shape one for `expect`: no key is required, and a value may be a condition. */
static void make_partial(json_t *shape)
{
    json_t *properties = json_object_get(shape, "properties"),
           *items = json_object_get(shape, "items"), *inner;
    const char *key;
    json_object_del(shape, "required");
    json_object_foreach (properties, key, inner) {
        make_partial(inner);
        json_object_set_new(properties, key,
                            json_pack("{s[Oo]}", "anyOf", inner, condition_shape()));
    }
    if (items) {
        make_partial(items);
        json_object_set_new(shape, "items",
                            json_pack("{s[Oo]}", "anyOf", items, condition_shape()));
    }
}

/* Only a local model is held to the observed fields. */
static json_t *observed_shape(const wording *words)
{
    const json_t *schema = json_object_get(words->values, "observation_schema");
    if (!words->is_local || !json_object_size(json_object_get(schema, "properties")))
        return json_pack("{ss sb}", "type", "object", "additionalProperties", true);
    json_t *shape = standard_shape(schema);
    make_partial(shape);
    return shape;
}

json_t *answers_shape(const wording *words)
{
    json_t *answer = observed_shape(words), *fields = json_object_get(answer, "properties");
    if (fields)
        json_object_set_new(fields, "outcome",
                            json_pack("{s[sss]}", "enum", "closed", "timeout", "refused_setup"));
    return json_pack("{ss so}", "type", "array", "items", answer);
}

json_t *case_list_shape(const wording *words)
{
    json_t *input = standard_shape(json_object_get(words->values, "case_schema"));
    json_t *keys = json_pack("{s{s[ss]} s{ss}}", "tag", "enum", "Positive", "Negative",
                             "description", "type", "string");
    json_t *required = json_pack("[ss]", "tag", "description");
    json_object_update(keys, json_object_get(input, "properties"));
    json_array_extend(required, json_object_get(input, "required"));
    json_object_update_new(keys, json_pack("{so s{s[sss]}}", "expect", answers_shape(words),
                                           "level", "enum", "MUST", "SHOULD", "MAY"));
    /* An empty list still says that the text settles nothing. */
    if (words->is_local) {
        json_array_append_new(required, json_string("expect"));
        json_array_append_new(required, json_string("level"));
    }
    json_object_set_new(keys, "sweep",
                        json_pack("{ss s{s[oo]}}", "type", "array", "items", "anyOf",
                                  axis_shape("bytes"), axis_shape("numbers")));
    if (!words->released)
        json_object_set_new(keys, "if_offered", observed_shape(words));
    if (json_object_size(json_object_get(words->values, "settings")))
        json_object_set_new(keys, SETTINGS_KEY,
                            json_pack("{ss sb}", "type", "object", "additionalProperties", true));
    json_t *one = object_shape(keys);
    json_object_set_new(one, "required", required);
    json_decref(input);
    return json_pack("{ss so}", "type", "array", "items", one);
}

void shape_make_terse(json_t *entry)
{
    static const char *const texts[] = {"description", "reason", "comment", "title"};
    static const char *const extras[] = {"sweep", "if_offered", SETTINGS_KEY};
    json_t *keys = json_object_get(entry, "properties"), *cases = json_object_get(keys, "cases");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        json_object_set_new(json_object_get(keys, texts[i]), "maxLength",
                            json_integer(MAX_TERSE_TEXT));
    for (size_t i = 0; i < COUNT_OF(extras); i++)
        json_object_del(keys, extras[i]);
    json_object_set_new(json_object_get(keys, "also_allowed"), "maxItems", json_integer(1));
    json_object_set_new(cases, "maxItems", json_integer(1));
    const json_t *inner = cases ? cases : json_object_get(keys, "verdicts");
    if (inner)
        shape_make_terse(json_object_get(inner, "items"));
}

static void define_parts(json_t *shape, json_t *definitions);

/* Puts a reference in the place of an object or a choice. Equal ones share a definition. */
static void define(json_t *shape, json_t *definitions)
{
    define_parts(shape, definitions);
    if (!json_object_get(shape, "properties") && !json_object_get(shape, "anyOf"))
        return;
    size_t place = 0;
    while (place < json_array_size(definitions) &&
           !json_equal(json_array_get(definitions, place), shape))
        place++;
    if (place == json_array_size(definitions))
        json_array_append_new(definitions, json_copy(shape));
    json_object_clear(shape);
    json_object_set_new(shape, "$ref", json_sprintf("#/$defs/%zu", place));
}

static void define_parts(json_t *shape, json_t *definitions)
{
    json_t *part;
    const char *key;
    size_t index;
    json_object_foreach (json_object_get(shape, "properties"), key, part)
        define(part, definitions);
    json_array_foreach (json_object_get(shape, "anyOf"), index, part)
        define(part, definitions);
    if ((part = json_object_get(shape, "items")))
        define(part, definitions);
}

void shape_flatten(json_t *shape)
{
    json_t *definitions = json_array(), *named = json_object(), *each;
    size_t index;
    define_parts(shape, definitions);
    json_array_foreach (definitions, index, each) {
        char *name = format_text("%zu", index);
        json_object_set(named, name, each);
        free(name);
    }
    json_object_set_new(shape, "$defs", named);
    json_decref(definitions);
}

static json_t *with_bytes_hashed(const json_t *schema, json_t *value)
{
    buffer bytes = {0};
    failure not_bytes;
    if (has_type(schema, "bytes") && bytes_add(&bytes, value, &not_bytes)) {
        digest hash = digest_of(buffer_text(&bytes), bytes.size);
        buffer_free(&bytes);
        return json_string(digest_hex(hash, 2 * sizeof hash).text);
    }
    buffer_free(&bytes);
    json_t *copy = json_copy(value), *member;
    const char *key;
    size_t index;
    json_object_foreach (value, key, member) {
        const json_t *rule = json_object_get(json_object_get(schema, "properties"), key);
        json_object_set_new(copy, key, with_bytes_hashed(rule, member));
    }
    json_array_foreach (value, index, member) {
        const json_t *rule = json_array_get(json_object_get(schema, "prefixItems"), index);
        json_array_set_new(
            copy, index, with_bytes_hashed(rule ? rule : json_object_get(schema, "items"), member));
    }
    return copy;
}

char *case_fingerprint(const driver *owner, const json_t *test_case)
{
    json_t *input = case_input(test_case);
    json_t *hashed = with_bytes_hashed(owner->case_schema, input);
    if (json_object_get(test_case, "sweep"))
        json_object_set(hashed, "sweep", json_object_get(test_case, "sweep"));
    char *fingerprint = json_canonical(hashed);
    json_decref(hashed);
    json_decref(input);
    return fingerprint;
}
