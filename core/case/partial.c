#include "case/partial.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "case/pattern_cost.h"
#include "case/schema.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FIELD_NAME = 128 };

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

/* Bytes that are no UTF-8 are observed as {"hex": ...}. */
static bool is_text(const json_t *value)
{
    return json_is_string(value) || (json_object_size(value) == 1 && json_object_get(value, "hex"));
}

static bool is_absent(const json_t *wanted, const json_t *value)
{
    return (!value || json_is_null(value)) == json_is_true(wanted);
}

static bool has(const json_t *part, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (partial_matches(part, json_array_get(value, i)))
            return true;
    buffer whole = {0}, sought = {0};
    failure why;
    bool found = is_text(value) && bytes_add(&whole, value, &why) &&
                 bytes_add(&sought, part, &why) &&
                 memmem(buffer_text(&whole), whole.size, buffer_text(&sought), sought.size);
    buffer_free(&whole);
    buffer_free(&sought);
    return found;
}

static bool lacks(const json_t *part, const json_t *value)
{
    return !has(part, value);
}

static bool holds_for_every(const json_t *element, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!partial_matches(element, json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

static bool fits_pattern(const json_t *pattern, const json_t *value)
{
    regex_t compiled;
    if (!is_text(value) || !json_is_string(pattern) ||
        regcomp(&compiled, json_string_value(pattern), REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    buffer text = {0};
    failure why;
    bool fits = bytes_add(&text, value, &why) &&
                regexec(&compiled, buffer_text(&text), 1,
                        &(regmatch_t){.rm_eo = (regoff_t)text.size}, REG_STARTEND) == 0;
    buffer_free(&text);
    regfree(&compiled);
    return fits;
}

static size_t count_matches(const json_t *partials, const json_t *value)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(partials); i++)
        count += partial_matches(json_array_get(partials, i), value);
    return count;
}

static bool matches_all(const json_t *partials, const json_t *value)
{
    return count_matches(partials, value) == json_array_size(partials);
}

static bool matches_any(const json_t *partials, const json_t *value)
{
    return count_matches(partials, value) > 0;
}

/* A schema that names no type allows any. */
static bool may_be(const json_t *schema, const char *wanted)
{
    const json_t *type = json_object_get(schema, "type");
    return !type || json_has_text(type, wanted) ||
           (json_is_string(type) && strcmp(json_string_value(type), wanted) == 0);
}

static bool may_be_text(const json_t *schema)
{
    return may_be(schema, "string") || may_be(schema, "bytes");
}

static bool check_truth(const json_t *wanted, const json_t *schema, failure *why)
{
    (void)schema;
    return json_is_boolean(wanted) || bad_input(why, "must be true or false");
}

static bool check_pattern(const json_t *pattern, const json_t *schema, failure *why);

/* Where a schema says nothing of a value's parts, patterns among them are still matched. */
static bool check_patterns_within(const json_t *partial, failure *why)
{
    const json_t *pattern = json_object_get(partial, "matches");
    bool good = !json_is_string(pattern) || check_pattern(pattern, NULL, why);
    const char *key;
    json_t *inner;
    json_object_foreach ((json_t *)partial, key, inner)
        good = good && check_patterns_within(inner, why);
    for (size_t i = 0; i < json_array_size(partial); i++)
        good = good && check_patterns_within(json_array_get(partial, i), why);
    return good;
}

static bool check_element(const json_t *element, const json_t *schema, failure *why)
{
    const json_t *items = json_object_get(schema, "items");
    if (!may_be(schema, "array"))
        return bad_input(why, "this field is no list");
    return items ? partial_check(element, items, why) : check_patterns_within(element, why);
}

static bool check_part(const json_t *part, const json_t *schema, failure *why)
{
    size_t size;
    if (may_be(schema, "array"))
        return check_element(part, schema, why);
    if (!may_be_text(schema))
        return bad_input(why, "this field is neither a list nor a text");
    return bytes_measure(part, &size, why);
}

static bool check_pattern(const json_t *pattern, const json_t *schema, failure *why)
{
    const char *text = json_string_value(pattern);
    if (!may_be_text(schema))
        return bad_input(why, "this field is no text");
    if (!text || strlen(text) != json_string_length(pattern) || strlen(text) > MAX_PATTERN_SIZE)
        return bad_input(why, "must be a string of at most %d bytes, with no NUL",
                         MAX_PATTERN_SIZE);
    if (!pattern_check_cost(text, why))
        return false;
    regex_t compiled;
    int error = regcomp(&compiled, text, REG_EXTENDED | REG_NOSUB);
    char problem[128];
    if (!error) {
        regfree(&compiled);
        return true;
    }
    regerror(error, &compiled, problem, sizeof problem);
    return bad_input(why, "this is no POSIX extended regular expression: %s", problem);
}

static bool check_choices(const json_t *partials, const json_t *schema, failure *why)
{
    for (size_t i = 0; i < json_array_size(partials); i++)
        if (!partial_check(json_array_get(partials, i), schema, why))
            return false;
    return json_array_size(partials) > 0 || bad_input(why, "must be a list that is not empty");
}

typedef struct {
    const char *key;
    bool (*holds)(const json_t *operand, const json_t *value);
    bool (*check)(const json_t *operand, const json_t *schema, failure *why);
} condition;

static const condition *condition_named(const char *key)
{
    static const condition conditions[] = {{"absent", is_absent, check_truth},
                                           {"has", has, check_part},
                                           {"lacks", lacks, check_part},
                                           {"every", holds_for_every, check_element},
                                           {"matches", fits_pattern, check_pattern},
                                           {"all", matches_all, check_choices},
                                           {"any", matches_any, check_choices}};
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (strcmp(key, conditions[i].key) == 0)
            return &conditions[i];
    return NULL;
}

bool partial_is_condition_for(const json_t *partial, const json_t *value)
{
    const char *key;
    json_t *operand;
    json_object_foreach ((json_t *)partial, key, operand)
        if (!condition_named(key) || json_object_get(value, key))
            return false;
    return json_object_size(partial) > 0;
}

/* Whether the partials match, in order, all of `view` and some more of `whole`. */
static bool lies_between(const json_t *partials, const json_t *view, const json_t *whole)
{
    size_t matched = 0, viewed = 0;
    for (size_t i = 0; i < json_array_size(whole); i++) {
        const json_t *element = json_array_get(whole, i), *next = json_array_get(partials, matched);
        bool in_view = json_equal(element, json_array_get(view, viewed));
        viewed += in_view;
        if (next && partial_matches(next, element))
            matched++;
        else if (in_view)
            return false;
    }
    return json_is_array(partials) && matched == json_array_size(partials);
}

bool partial_matches_member(const json_t *partial, const json_t *object, const char *key)
{
    const json_t *view = json_object_get(object, key);
    if (partial_matches(partial, view))
        return true;
    char name[MAX_FIELD_NAME];
    snprintf(name, sizeof name, "all_%s", key);
    const json_t *whole = json_object_get(object, name);
    return whole && (partial_matches(partial, whole) ||
                     (json_is_array(whole) && lies_between(partial, view, whole)));
}

bool partial_matches(const json_t *partial, const json_t *value)
{
    bool is_condition = partial_is_condition_for(partial, value);
    if (!value && !is_condition)
        return json_is_null(partial);
    if (partial_is_range(partial))
        return in_range(partial, value);
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)partial, key, member)
        if (is_condition ? !condition_named(key)->holds(member, value)
                         : !partial_matches_member(member, value, key))
            return false;
    if (json_is_object(partial))
        return is_condition || json_is_object(value);
    if (!json_is_array(partial))
        return json_equal(partial, value);
    if (!json_is_array(value) || json_array_size(partial) != json_array_size(value))
        return false;
    for (size_t i = 0; i < json_array_size(partial); i++)
        if (!partial_matches(json_array_get(partial, i), json_array_get(value, i)))
            return false;
    return true;
}

const json_t *partial_sample(const json_t *partial)
{
    const json_t *choice = json_array_get(json_object_get(partial, "any"), 0);
    if (choice)
        return partial_sample(choice);
    return partial_is_range(partial) ? json_object_iter_value(json_object_iter((json_t *)partial))
                                     : partial;
}

bool partial_check_member(const char *key, const json_t *member, const json_t *schema, failure *why)
{
    const json_t *rule = json_object_get(json_object_get(schema, "properties"), key);
    if (!rule)
        return bad_input(why, "%s: the driver observes no such field", key);
    return partial_check(member, rule, why) || failed_at(why, "%s: ", key);
}

bool partial_check(const json_t *partial, const json_t *schema, failure *why)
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
            if (!partial_check(json_array_get(partial, i), items, why))
                return false;
        return true;
    }
    const json_t *properties = json_object_get(schema, "properties");
    bool is_condition = partial_is_condition_for(partial, properties);
    if (!is_condition && (!json_is_object(partial) || !properties))
        return schema_validate(schema, partial, why) && check_patterns_within(partial, why);
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)partial, key, member) {
        bool good = is_condition ? condition_named(key)->check(member, schema, why) ||
                                       failed_at(why, "%s: ", key)
                                 : partial_check_member(key, member, schema, why);
        if (!good)
            return false;
    }
    return true;
}
