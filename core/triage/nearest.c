#include "triage/nearest.h"

#include "case/expect.h"
#include "triage/difference.h"

#include <stdint.h>

static json_t *amended(const json_t *value, const json_t *partial, bool keep_ranges);

/* What no one value can stand for, such as `has`, stays: the first such condition that fails. */
static json_t *amended_to_hold(const json_t *value, const json_t *conditions, bool keep_ranges)
{
    const char *key;
    json_t *operand = NULL, *failing = NULL, *element;
    json_object_foreach ((json_t *)conditions, key, operand) {
        json_decref(failing);
        failing = json_pack("{sO}", key, operand);
        if (!partial_matches(failing, value))
            break;
    }
    const json_t *parts = json_object_get(failing, "all"),
                 *each = json_object_get(failing, "every");
    json_t *made = NULL;
    size_t i;
    if (json_object_get(failing, "any")) {
        made = amended(value, json_array_get(operand, 0), keep_ranges);
    } else if (each && json_is_array(value)) {
        made = json_array();
        json_array_foreach (value, i, element)
            json_array_append_new(made, amended(element, each, keep_ranges));
    }
    json_array_foreach (parts, i, element)
        if (!made && !partial_matches(element, value))
            made = amended(value, element, keep_ranges);
    if (!made)
        made = keep_ranges || !value ? json_incref(failing) : json_incref((json_t *)value);
    json_decref(failing);
    return made;
}

/* A range that the value is outside stays, for wording, or gives way to one of its bounds. */
static json_t *amended(const json_t *value, const json_t *partial, bool keep_ranges)
{
    if (partial_matches(partial, value))
        return json_incref((json_t *)value);
    if (partial_is_condition_for(partial, value))
        return amended_to_hold(value, partial, keep_ranges);
    if (partial_is_range(partial) && !keep_ranges)
        return json_incref((json_t *)partial_sample(partial));
    json_t *member;
    if (json_is_array(partial)) {
        json_t *elements = json_array();
        size_t i;
        json_array_foreach (partial, i, member)
            json_array_append_new(elements, amended(json_array_get(value, i), member, keep_ranges));
        return elements;
    }
    if (!json_is_object(partial) || partial_is_range(partial))
        return json_incref((json_t *)partial);
    json_t *members = json_is_object(value) ? json_copy((json_t *)value) : json_object();
    const char *key;
    json_object_foreach ((json_t *)partial, key, member)
        json_object_set_new(members, key,
                            amended(json_object_get(value, key), member, keep_ranges));
    return members;
}

static void amend(nearest_answer *out, const json_t *schema, const json_t *allowed,
                  const answer_group *deviant)
{
    json_t *fields = json_copy((json_t *)allowed);
    json_object_del(fields, "outcome");
    json_t *sample = amended(deviant->observation, fields, false);
    out->outcome = (result){.kind = outcome_named(json_text_at(allowed, "outcome", "answered"))};
    out->group = (answer_group){.result = &out->outcome,
                                .observation = amended(deviant->observation, fields, true),
                                .accepted = out->outcome.kind == OUTCOME_ANSWERED &&
                                            is_accepting(schema, sample),
                                .allowed = true,
                                .from_expect = true};
    json_decref(sample);
    json_decref(fields);
}

/* SIZE_MAX unless only detail differs. */
static size_t distance(const json_t *schema, const answer_group *deviant, const answer_group *from)
{
    json_t *differences = differences_between(schema, deviant, from, false);
    size_t far = differences_in_verdict(differences) ? SIZE_MAX : json_object_size(differences);
    json_decref(differences);
    return far;
}

void nearest_answer_find(nearest_answer *out, const json_t *schema, const json_t *expect,
                         const answer_group *deviant)
{
    size_t best = 0, least = SIZE_MAX;
    for (size_t i = 0; json_array_size(expect) > 1 && i < json_array_size(expect); i++) {
        amend(out, schema, json_array_get(expect, i), deviant);
        size_t far = distance(schema, deviant, &out->group);
        nearest_answer_free(out);
        best = far < least ? i : best;
        least = far < least ? far : least;
    }
    amend(out, schema, json_array_get(expect, best), deviant);
}

void nearest_answer_free(nearest_answer *done)
{
    json_decref(done->group.observation);
}
