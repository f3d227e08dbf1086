#include "triage/focus.h"

#include "base/memory.h"
#include "triage/compare.h"

#include <stdlib.h>
#include <string.h>

/* A rule that restates what the targets are compared on joins that finding, under its kind. */
bool finding_is_about(const json_t *found, const json_t *schema, const json_t *rule)
{
    const char *does = json_text_at(rule, "does", "");
    if (strcmp(does, json_text_at(found, "kind", "")) == 0)
        return true;
    if (!json_is_true(json_object_get(rule, "restates")))
        return false;
    size_t i, k;
    json_t *group, *shown;
    json_array_foreach (json_object_get(found, "groups"), i, group)
        json_array_foreach (broken_rules(schema, json_object_get(group, "observation")), k, shown)
            if (strcmp(does, json_text_at(shown, "does", "")) == 0)
                return true;
    return false;
}

static char *focused_observation(const json_t *found, const json_t *schema, const char *text)
{
    json_t *observation = json_parse(text, strlen(text), NULL);
    json_t *rules = (json_t *)broken_rules(schema, observation);
    for (size_t i = json_array_size(rules); i-- > 0;)
        if (!finding_is_about(found, schema, json_array_get(rules, i)))
            json_array_remove(rules, i);
    /* Some drivers give an empty list for no fault, and some give none. */
    const json_t *left = json_object_get(observation, "broken");
    if (json_is_array(left) && !json_array_size(left))
        json_object_del(observation, "broken");
    char *focused = json_canonical(observation);
    json_decref(observation);
    return focused;
}

job *focus_on(const json_t *found, const job *done)
{
    size_t size = sizeof *done + done->target_count * sizeof *done->results;
    job *focused = memcpy(allocate(size), done, size);
    for (result *given = focused->results; given < focused->results + done->target_count; given++)
        given->observation = focused_observation(found, done->plan->driver->observation_schema,
                                                 result_observation(given));
    return focused;
}

void focus_free(job *focused)
{
    for (size_t i = 0; focused && i < focused->target_count; i++)
        free(focused->results[i].observation);
    free(focused);
}
