#include "case/expect.h"

#include "case/schema.h"

#include <string.h>

bool partial_is_range(const json_t *partial)
{
    size_t bounds = (size_t)json_is_number(json_object_get(partial, "min")) +
                    (size_t)json_is_number(json_object_get(partial, "max"));
    return bounds > 0 && bounds == json_object_size(partial);
}

static bool in_range(const json_t *range, const json_t *value)
{
    const json_t *min = json_object_get(range, "min"), *max = json_object_get(range, "max");
    double number = json_number_value(value);
    return json_is_number(value) && (!min || number >= json_number_value(min)) &&
           (!max || number <= json_number_value(max));
}

static bool members_match(const json_t *partial, const json_t *object, const char *ignored_key)
{
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)partial, key, member)
        if (!(ignored_key && strcmp(key, ignored_key) == 0) &&
            !partial_matches(member, json_object_get(object, key)))
            return false;
    return true;
}

bool partial_matches(const json_t *partial, const json_t *value)
{
    if (!value)
        return json_is_null(partial);
    if (partial_is_range(partial))
        return in_range(partial, value);
    if (json_is_object(partial))
        return json_is_object(value) && members_match(partial, value, NULL);
    if (!json_is_array(partial))
        return json_equal(partial, value);
    if (!json_is_array(value) || json_array_size(partial) != json_array_size(value))
        return false;
    for (size_t i = 0; i < json_array_size(partial); i++)
        if (!partial_matches(json_array_get(partial, i), json_array_get(value, i)))
            return false;
    return true;
}

bool expect_allows(const json_t *expect, outcome kind, const json_t *observation)
{
    for (size_t i = 0; i < json_array_size(expect); i++) {
        const json_t *allowed = json_array_get(expect, i);
        if (outcome_named(json_text_at(allowed, "outcome", "answered")) == kind &&
            members_match(allowed, observation, "outcome"))
            return true;
    }
    return false;
}

static bool check_partial(const json_t *partial, const json_t *schema, failure *why);

static bool check_member(const char *key, const json_t *member, const json_t *schema, failure *why)
{
    const json_t *rule = json_object_get(json_object_get(schema, "properties"), key);
    if (!rule)
        return bad_input(why, "%s: the driver observes no such field", key);
    return check_partial(member, rule, why) || failed_at(why, "%s: ", key);
}

static bool check_partial(const json_t *partial, const json_t *schema, failure *why)
{
    if (partial_is_range(partial)) {
        const json_t *min = json_object_get(partial, "min"), *max = json_object_get(partial, "max");
        if (min && max && json_number_value(min) > json_number_value(max))
            return bad_input(why, "min is above max");
        return schema_validate(schema, min ? min : max, why);
    }
    const json_t *items = json_object_get(schema, "items");
    if (json_is_array(partial) && items) {
        for (size_t i = 0; i < json_array_size(partial); i++)
            if (!check_partial(json_array_get(partial, i), items, why))
                return false;
        return true;
    }
    if (!json_is_object(partial) || !json_object_get(schema, "properties"))
        return schema_validate(schema, partial, why);
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)partial, key, member)
        if (!check_member(key, member, schema, why))
            return false;
    return true;
}

bool expect_validate(const json_t *expect, const json_t *observation_schema, failure *why)
{
    for (size_t i = 0; i < json_array_size(expect); i++) {
        const char *key;
        json_t *member;
        json_object_foreach (json_array_get(expect, i), key, member) {
            bool good = strcmp(key, "outcome") != 0
                            ? check_member(key, member, observation_schema, why)
                            : outcome_is_compared(outcome_named(json_string_value(member))) ||
                                  bad_input(why, "outcome: must be answered, closed, timeout, "
                                                 "crashed or refused_setup");
            if (!good)
                return failed_at(why, "expect[%zu].", i);
        }
    }
    return true;
}
