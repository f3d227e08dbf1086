#include "triage/difference.h"

#include "case/partial.h"
#include "triage/wording.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    json_t *found;
    bool has_reference, brief;
    bool judging; /* against `expect`, so that the fields that are not compared count too */
} search;

bool is_verdict(const json_t *schema)
{
    return json_is_true(json_object_get(schema, "verdict")) || json_object_get(schema, "accepted");
}

static void add_difference(search *state, const char *text, bool verdict, const char *setting)
{
    char *key = format_text("%s | %s", text, setting);
    json_object_set_new(state->found, key, json_pack("{ss sb}", "text", text, "verdict", verdict));
    free(key);
}

static void add_leaf(search *state, const char *path, const json_t *schema, const json_t *value,
                     const json_t *reference, const char *setting)
{
    if (!state->has_reference && !is_verdict(schema))
        return;
    buffer text = {0};
    buffer_add_text(&text, path);
    if (!value) {
        buffer_add_text(&text, " is absent");
    } else if (is_verdict(schema) || json_is_boolean(value) || json_is_null(value)) {
        buffer_add_text(&text, "=");
        json_add(&text, value);
        if (is_verdict(schema) && reference) {
            buffer_add_text(&text, " instead of ");
            add_value(&text, reference);
        }
    } else if (partial_is_condition_for(reference, value)) {
        buffer_add_text(&text, json_object_get(reference, "has")     ? " lacks something"
                               : json_object_get(reference, "lacks") ? " has something unwanted"
                                                                     : " differs");
    } else if (json_array_size(value) != json_array_size(reference)) {
        bool fewer = json_array_size(value) < json_array_size(reference);
        buffer_add_text(&text, fewer ? " has fewer" : " has more");
    } else {
        buffer_add_text(&text, " differs");
    }
    add_difference(state, text.data, is_verdict(schema), setting);
    buffer_free(&text);
}

/* Word `column` of a row. The last column takes the rest of it. */
static char *cell_of(const json_t *row, size_t column, size_t column_count)
{
    const char *at = json_is_string(row) ? json_string_value(row) : "";
    for (size_t i = 0; i < column; i++) {
        at += strcspn(at, " ");
        at += *at == ' ';
    }
    return format_text("%.*s", (int)strcspn(at, column + 1 < column_count ? " " : ""), at);
}

/* Names the cells in which two rows differ, as in "answer: ttl differs". The row's own name takes
 * the place of the setting, so that a habit with one sort of row excuses nothing in another. */
static void add_cells(search *state, const char *path, const json_t *schema, const json_t *row,
                      const json_t *reference)
{
    const json_t *columns = json_object_get(schema, "columns");
    size_t count = json_array_size(columns), naming = 0;
    for (size_t i = 0; i < count; i++)
        if (json_equal(json_array_get(columns, i), json_object_get(schema, "named_by")))
            naming = i;
    char *name = cell_of(reference, naming, count), *own_name = cell_of(row, naming, count);
    /* Rows of different sorts have nothing else to compare. */
    bool same_sort = !json_object_get(schema, "named_by") || strcmp(name, own_name) == 0;
    free(own_name);
    for (size_t i = 0; i < count; i++) {
        char *own = cell_of(row, i, count), *other = cell_of(reference, i, count);
        if ((same_sort || i == naming) && strcmp(own, other) != 0) {
            char *text =
                format_text("%s: %s differs", path, json_string_value(json_array_get(columns, i)));
            add_difference(state, text, false, name);
            free(text);
        }
        free(own);
        free(other);
    }
    free(name);
}

/* A list of names from a fixed set: each that comes or goes is a difference of its own. */
static bool add_members(search *state, const char *path, const char *verb, const json_t *names,
                        const json_t *others)
{
    bool any = false;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name || json_has_text(others, name))
            continue;
        char *text = format_text("%s %s %s", path, verb, name);
        add_difference(state, text, false, "");
        free(text);
        any = true;
    }
    return any;
}

/* False if the schema gives no finer way to tell two lists apart than their lengths. */
static bool add_elements(search *state, const char *path, const json_t *items, const json_t *value,
                         const json_t *reference)
{
    if (!json_is_array(value) || !json_is_array(reference))
        return false;
    if (json_object_get(items, "enum")) {
        bool gained = add_members(state, path, "has", value, reference);
        return add_members(state, path, "lacks", reference, value) || gained;
    }
    if (!json_object_get(items, "columns") || json_array_size(value) != json_array_size(reference))
        return false;
    for (size_t i = 0; i < json_array_size(value); i++)
        add_cells(state, path, items, json_array_get(value, i), json_array_get(reference, i));
    return true;
}

static char *verdict_of(const json_t *schema, const json_t *object, const char *outer_setting)
{
    buffer text = {0};
    buffer_add_text(&text, outer_setting);
    const char *key;
    json_t *rule;
    json_object_foreach (json_object_get(schema, "properties"), key, rule) {
        if (is_verdict(rule)) {
            buffer_add_text(&text, " ");
            json_add(&text, json_object_get(object, key));
        }
    }
    return buffer_take(&text);
}

static bool counts_in(const search *state, const json_t *schema)
{
    return !json_object_get(schema, "rules") &&
           (state->judging || !json_is_false(json_object_get(schema, "compared")));
}

static bool is_list_of_names(const json_t *schema)
{
    return json_object_get(json_object_get(schema, "items"), "enum");
}

static const char *first_differing(const search *state, bool (*counts)(const json_t *schema),
                                   const json_t *schema, const json_t *object,
                                   const json_t *reference)
{
    const char *key;
    json_t *rule;
    json_object_foreach (json_object_get(schema, "properties"), key, rule) {
        const json_t *own = json_object_get(object, key), *other = json_object_get(reference, key);
        if (counts(rule) && counts_in(state, rule) && own != other && !json_equal(own, other))
            return key;
    }
    return NULL;
}

static const char *telling_field(const search *state, const json_t *schema, const json_t *object,
                                 const json_t *reference)
{
    const char *verdict = first_differing(state, is_verdict, schema, object, reference);
    return verdict ? verdict : first_differing(state, is_list_of_names, schema, object, reference);
}

static void walk(search *state, const char *path, const json_t *schema, const json_t *value,
                 const json_t *reference, const char *setting);

static void walk_member(search *state, const char *path, const json_t *schema, const char *key,
                        const json_t *object, const json_t *reference, const char *setting)
{
    char *inner = format_text("%s%s%s", path, *path ? "." : "", key);
    walk(state, inner, json_object_get(json_object_get(schema, "properties"), key),
         json_object_get(object, key), json_object_get(reference, key), setting);
    free(inner);
}

static void walk_members(search *state, const char *path, const json_t *schema,
                         const json_t *object, const json_t *reference, const char *setting)
{
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)object, key, member)
        walk_member(state, path, schema, key, object, reference, setting);
    json_object_foreach ((json_t *)reference, key, member)
        if (!json_object_get(object, key))
            walk_member(state, path, schema, key, object, reference, setting);
}

static void walk(search *state, const char *path, const json_t *schema, const json_t *value,
                 const json_t *reference, const char *setting)
{
    if (json_equal(value, reference) || !counts_in(state, schema))
        return;
    const json_t *items = json_object_get(schema, "items");
    bool alone = !state->has_reference;
    bool has_fields = !*path || json_object_get(schema, "properties");
    if (has_fields && json_is_object(value) && !partial_is_condition_for(reference, value) &&
        (alone || json_is_object(reference))) {
        char *inner_setting = verdict_of(schema, reference, setting);
        const char *only = state->brief ? telling_field(state, schema, value, reference) : NULL;
        if (only)
            walk_member(state, path, schema, only, value, reference, inner_setting);
        else
            walk_members(state, path, schema, value, reference, inner_setting);
        free(inner_setting);
    } else if (json_object_get(items, "properties") && json_array_size(value) &&
               (alone || json_array_size(value) == json_array_size(reference))) {
        for (size_t i = 0; i < json_array_size(value); i++)
            walk(state, path, items, json_array_get(value, i), json_array_get(reference, i),
                 setting);
    } else if (is_verdict(schema) || !add_elements(state, path, items, value, reference)) {
        add_leaf(state, path, schema, value, reference, setting);
    }
}

static void add_outcome(search *state, const answer_group *deviant, const answer_group *reference)
{
    outcome own = deviant->result->kind;
    outcome other = reference ? reference->result->kind : OUTCOME_ANSWERED;
    const char *instead = other != OUTCOME_ANSWERED           ? outcome_name(other)
                          : reference && !reference->accepted ? "refusing"
                                                              : "accepting";
    /* A set-up is refused before any question is put, so the answer to that is beside the point. */
    char *text = !reference || own == OUTCOME_REFUSED_SETUP
                     ? copy_text(outcome_name(own))
                     : format_text("%s instead of %s", outcome_name(own), instead);
    add_difference(state, text, true, outcome_name(other));
    free(text);
}

json_t *differences_between(const json_t *schema, const answer_group *deviant,
                            const answer_group *reference, bool brief)
{
    search state = {json_object(), reference != NULL, brief, reference && reference->from_expect};
    if (deviant->result->kind != (reference ? reference->result->kind : OUTCOME_ANSWERED))
        add_outcome(&state, deviant, reference);
    else
        walk(&state, "", schema, deviant->observation, reference ? reference->observation : NULL,
             "");
    return state.found;
}

bool differences_in_verdict(const json_t *differences)
{
    const char *key;
    json_t *difference;
    json_object_foreach ((json_t *)differences, key, difference)
        if (json_is_true(json_object_get(difference, "verdict")))
            return true;
    return false;
}

void differences_add_text(buffer *out, const json_t *differences)
{
    bool verdict = differences_in_verdict(differences);
    list shown = {0};
    const char *key;
    json_t *difference;
    json_object_foreach ((json_t *)differences, key, difference)
        if (json_is_true(json_object_get(difference, "verdict")) == verdict)
            list_add(&shown, json_text_at(difference, "text", ""));
    list_sort_texts(&shown);
    for (size_t i = 0; i < shown.count; i++)
        if (i == 0 || strcmp(shown.items[i - 1], shown.items[i]) != 0)
            buffer_format(out, "%s%s", i ? ", " : "", (char *)shown.items[i]);
    list_free(&shown, NULL);
}
