#include "case/test_case.h"

#include "base/memory.h"
#include "base/text.h"
#include "case/harm.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>

enum { MAX_ID_SIZE = 200 };

static const char engine_keys_text[] =
    "{\"test_id\":{\"type\":[\"integer\",\"string\"]},\"driver\":{\"type\":\"string\"},"
    "\"description\":{\"type\":\"string\"},\"tag\":{\"type\":\"string\"},"
    "\"constraint\":{\"type\":\"string\"},\"published\":{\"type\":\"string\"},"
    "\"topic\":{\"type\":\"string\"},\"former_topic\":{\"type\":[\"string\",\"null\"]},"
    "\"if_broken\":{\"type\":\"object\",\"required\":[\"does\"],\"properties\":{"
    "\"covers\":{\"type\":\"array\",\"items\":{\"type\":\"string\"}}," WORDING_PROPERTIES "}},"
    "\"control\":{\"type\":\"boolean\"},\"implied\":{\"type\":\"boolean\"},"
    "\"cites\":{\"type\":\"array\",\"items\":{\"type\":\"object\",\"required\":[\"section\"],"
    "\"properties\":{\"rfc\":{\"type\":\"integer\",\"minimum\":1},\"spec\":{\"type\":\"string\"},"
    "\"section\":{\"type\":\"string\"},\"sentence\":{\"type\":\"string\"}}}},"
    "\"expect\":{\"type\":\"array\",\"minItems\":1,\"items\":{\"type\":\"object\"}},"
    "\"if_offered\":{\"type\":\"object\"},"
    "\"sweep\":{\"type\":\"array\"},\"limit_search\":{\"type\":\"object\"},"
    "\"swept\":{\"type\":\"object\"},\"explored\":{\"type\":\"object\"},"
    "\"level\":{\"enum\":[\"MUST\",\"SHOULD\",\"MAY\"]}}";

/* It is part of a case's input, and a driver that has such a key keeps it. Texts are left out, so
 * that no case can add to a configuration. */
static const char settings_text[] =
    "{\"" SETTINGS_KEY "\":{\"type\":\"object\","
    "\"additionalProperties\":{\"type\":[\"integer\",\"boolean\"]}}}";

json_t *case_schema_with_engine_keys(const json_t *driver_schema, failure *why)
{
    json_t *properties = json_loads(engine_keys_text, 0, NULL), *rule;
    const char *key;
    json_object_foreach (json_object_get(driver_schema, "properties"), key, rule) {
        if (json_object_get(properties, key)) {
            failure_set(why, STATUS_BAD_INPUT, "%s: this key belongs to the engine", key);
            json_decref(properties);
            return NULL;
        }
        json_object_set(properties, key, rule);
    }
    json_object_update_missing_new(properties, json_loads(settings_text, 0, NULL));
    json_t *schema = json_copy((json_t *)driver_schema);
    json_object_set_new(schema, "properties", properties);
    return schema;
}

bool case_check_id(const json_t *test_case, failure *why)
{
    const json_t *id = json_object_get(test_case, "test_id");
    if (!id)
        return bad_input(why, "test_id: this key is required");
    size_t size = json_string_length(id);
    return json_is_integer(id) ||
           (size > 0 && size <= MAX_ID_SIZE && strlen(json_string_value(id)) == size) ||
           bad_input(why, "test_id: must be a whole number, or 1 to %d bytes of text with no NUL",
                     MAX_ID_SIZE);
}

char *case_id(const json_t *test_case)
{
    buffer id = {0};
    json_add_plain(&id, json_object_get(test_case, "test_id"));
    return buffer_take(&id);
}

char *case_constraint_id(const json_t *test_case)
{
    char *id = copy_text(json_text_at(test_case, "tag", ""));
    for (char *c = id; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    if (ends_with(id, "_POSITIVE") || ends_with(id, "_NEGATIVE"))
        *strrchr(id, '_') = '\0';
    return id;
}

char *case_section(const json_t *test_case)
{
    const json_t *cite = json_array_get(json_object_get(test_case, "cites"), 0);
    const char *section = json_text_at(cite, "section", "");
    json_int_t rfc = json_integer_at(cite, "rfc", 0);
    if (rfc)
        return format_text("RFC %lld %s", rfc, section);
    return cite ? format_text("%s %s", json_text_at(cite, "spec", "section"), section)
                : copy_text("");
}

static json_t *engine_keys;

static void read_engine_keys(void)
{
    engine_keys = json_loads(engine_keys_text, 0, NULL);
}

json_t *case_input(const json_t *test_case)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_engine_keys);
    json_t *input = json_object(), *value;
    const char *key;
    json_object_foreach ((json_t *)test_case, key, value)
        if (!json_object_get(engine_keys, key))
            json_object_set_nocheck(input, key, value);
    return input;
}
