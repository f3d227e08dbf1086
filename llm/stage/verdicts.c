#include "stage/verdicts.h"

#include "base/text.h"
#include "stage/case_shape.h"
#include "stage/subjects.h"
#include "triage/compare.h"
#include "triage/focus.h"

#include <stdlib.h>

#define VERDICT_WORDS "[\"bug\",\"allowed\",\"configuration\",\"test\"]"

static const char verdict_keys_text[] =
    "{\"targets\":{\"type\":\"array\",\"items\":{\"type\":\"string\"}},"
    "\"comment\":{\"type\":\"string\"},\"verdict\":{\"type\":\"string\",\"enum\":" VERDICT_WORDS
    "},"
    "\"title\":{\"type\":\"string\"},"
    "\"confidence\":{\"type\":\"integer\",\"enum\":[0,1,2,3,4,5,6,7,8,9,10]}}";

json_t *verdicts_shape(json_t *names, bool is_local)
{
    json_t *keys = json_loads(verdict_keys_text, 0, NULL);
    json_t *targets = json_object_get(keys, "targets");
    json_t *verdicts = json_pack("{ss so}", "type", "array", "items", object_shape(keys));
    /* A small model judges nobody, or goes on for ever. */
    json_t *bounds =
        json_pack("{si sI}", "minItems", 1, "maxItems", (json_int_t)json_array_size(names));
    if (is_local) {
        json_object_update(targets, bounds);
        json_object_update(verdicts, bounds);
    }
    json_decref(bounds);
    json_object_set_new(json_object_get(targets, "items"), "enum", names);
    return verdicts;
}

/* Moves the names that are `wanted` to a new list. */
static json_t *take_names(json_t *names, const json_t *wanted)
{
    json_t *taken = json_array();
    for (size_t i = 0; i < json_array_size(names);) {
        json_t *name = json_array_get(names, i);
        if (json_is_string(name) && json_has_text(wanted, json_string_value(name))) {
            json_array_append(taken, name);
            json_array_remove(names, i);
        } else {
            i++;
        }
    }
    return taken;
}

static const json_t *groups_of(const json_t *subject)
{
    return json_object_get(json_object_get(subject, "anomaly"), "groups");
}

static json_t *targets_in(const json_t *subject)
{
    json_t *names = json_array(), *group;
    size_t index;
    json_array_foreach (groups_of(subject), index, group)
        json_array_extend(names, json_object_get(group, "targets"));
    return names;
}

static void insert_by_confidence(json_t *verdicts, json_t *verdict)
{
    size_t place = 0;
    while (place < json_array_size(verdicts) &&
           json_integer_at(json_array_get(verdicts, place), "confidence", 0) >=
               json_integer_at(verdict, "confidence", 0))
        place++;
    json_array_insert_new(verdicts, place, verdict);
}

typedef struct {
    const json_t *subject, *observation_schema;
    json_t *unjudged; /* names */
    json_t *words, *verdicts;
} sorting;

/* Whether the driver saw the target break the rule that this finding is about. */
static bool is_convicted(const sorting *work, const char *name, const json_t *finding)
{
    const json_t *schema = work->observation_schema;
    json_t *group, *rule;
    size_t i, j;
    json_array_foreach (groups_of(work->subject), i, group)
        json_array_foreach (broken_rules(schema, json_object_get(group, "observation")), j, rule)
            if (json_has_text(json_object_get(group, "targets"), name) &&
                finding_is_about(finding, schema, rule))
                return true;
    return false;
}

/* Takes over `names`. */
static void add_verdict(sorting *work, const json_t *given, json_t *names, const json_t *finding)
{
    const char *word = json_text_at(given, "verdict", ""),
               *title = json_text_at(given, "title", "");
    json_int_t confidence = (json_int_t)json_number_value(json_object_get(given, "confidence"));
    bool overruled = !texts_equal(word, "bug") && finding && json_array_size(names);
    for (size_t i = 0; i < json_array_size(names); i++)
        overruled =
            overruled && is_convicted(work, json_string_value(json_array_get(names, i)), finding);
    if (overruled) {
        word = "bug";
        confidence = (json_int_t)json_number_value(json_object_get(finding, "score"));
    }
    bool blames = texts_equal(word, "bug") || json_object_get(given, "suspects");
    insert_by_confidence(
        work->verdicts,
        json_pack("{so ss? sI so ss* ss sO? sO? so*}", "targets", names, "verdict",
                  json_has_text(work->words, word) ? word : NULL, "confidence", confidence,
                  "suspects", blames ? json_copy(names) : json_array(), "title",
                  *title ? title : NULL, "comment", json_text_at(given, "comment", ""), "finding",
                  json_object_get(finding, "id"), "engine_score", json_object_get(finding, "score"),
                  "overruled", overruled ? json_true() : NULL));
}

/* One verdict may span several findings, and targets that have none. */
static bool sort_verdict(sorting *work, const json_t *given, bool is_whole)
{
    const json_t *number = json_object_get(given, "confidence");
    if (!json_text_at(given, "comment", NULL) || !json_is_number(number) ||
        json_number_value(number) < 0 || json_number_value(number) > MAX_CONFIDENCE ||
        (!is_whole && !json_has_text(work->words, json_text_at(given, "verdict", ""))))
        return false;
    json_t *findings = json_object_get(work->subject, "findings"), *finding;
    json_t *left =
        take_names(work->unjudged, json_object_get(given, is_whole ? "suspects" : "targets"));
    if (is_whole && !json_array_size(left))
        add_verdict(work, given, json_array(), json_array_get(findings, 0));
    size_t index;
    json_array_foreach (findings, index, finding) {
        json_t *names = take_names(left, finding_targets(finding));
        if (json_array_size(names))
            add_verdict(work, given, json_incref(names), finding);
        json_decref(names);
    }
    if (json_array_size(left))
        add_verdict(work, given, json_incref(left), NULL);
    json_decref(left);
    return true;
}

json_t *verdicts_read(const json_t *entry, const json_t *subject, const driver *owner)
{
    sorting work = {subject, owner->observation_schema, targets_in(subject),
                    json_loads(VERDICT_WORDS, 0, NULL), json_array()};
    const json_t *given = json_object_get(entry, "verdicts");
    bool sound = given || sort_verdict(&work, entry, true);
    for (size_t i = 0; sound && i < json_array_size(given); i++)
        sound = sort_verdict(&work, json_array_get(given, i), false);
    json_decref(work.words);
    json_decref(work.unjudged);
    if (sound && json_array_size(work.verdicts))
        return work.verdicts;
    json_decref(work.verdicts);
    return NULL;
}
