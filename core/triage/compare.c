#include "triage/compare.h"

#include "case/expect.h"

#include <string.h>

bool is_accepting(const json_t *schema, const json_t *value)
{
    const json_t *accepted = json_object_get(schema, "accepted");
    if (accepted && value) {
        for (size_t i = 0; i < json_array_size(accepted); i++)
            if (partial_matches(json_array_get(accepted, i), value))
                return true;
        return false;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_accepting(json_object_get(schema, "items"), json_array_get(value, i)))
            return false;
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member)
        if (!is_accepting(json_object_get(json_object_get(schema, "properties"), key), member))
            return false;
    return true;
}

const json_t *broken_rules(const json_t *schema, const json_t *observation)
{
    const json_t *field = json_object_get(json_object_get(schema, "properties"), "broken");
    const json_t *rules = json_object_get(observation, "broken");
    return json_is_true(json_object_get(field, "rules")) && json_array_size(rules) ? rules : NULL;
}

static bool breaks_rules(const json_t *schema, const result *given)
{
    const char *text = result_observation(given);
    /* Spares nearly every answer the parsing. */
    if (!strstr(text, "\"broken\":[{"))
        return false;
    json_t *observation = json_parse(text, strlen(text), NULL);
    bool breaks = broken_rules(schema, observation);
    json_decref(observation);
    return breaks;
}

/* It has a field that is not compared only if `expect`, which may be NULL, or a rule that it breaks
 * names that field. */
static json_t *observation_named_by(const comparison *answers, const result *given,
                                    const json_t *expect)
{
    const char *text = result_observation(given);
    json_t *observation = json_parse(text, strlen(text), NULL);
    const json_t *rules = broken_rules(schema_of(answers), observation);
    buffer naming = {0};
    if (expect)
        json_add(&naming, expect);
    for (size_t i = 0; i < json_array_size(rules); i++)
        buffer_format(&naming, " %s", json_text_at(json_array_get(rules, i), "does", ""));
    drop_uncompared(schema_of(answers), observation, buffer_text(&naming));
    buffer_free(&naming);
    return observation;
}

static json_t *shown_observation(const comparison *answers, const result *given)
{
    const json_t *expect = answers->job->plan->expect;
    return observation_named_by(answers, given,
                                expect && !result_is_usual(given, expect) ? expect : NULL);
}

static bool answer_alike(const comparison *answers, const result *a, const result *b)
{
    const json_t *expect = answers->job->plan->expect;
    if (!results_alike(schema_of(answers), a, b))
        return false;
    if (!expect || results_agree(a, b))
        return true;
    if (result_is_usual(a, expect) || result_is_usual(b, expect))
        return result_is_usual(a, expect) == result_is_usual(b, expect);
    json_t *first = shown_observation(answers, a), *second = shown_observation(answers, b);
    bool alike = json_equal(first, second);
    json_decref(first);
    json_decref(second);
    return alike;
}

static void add_to_group(comparison *out, size_t target_index)
{
    const result *given = &out->job->results[target_index];
    size_t i = 0;
    while (i < out->count && !answer_alike(out, out->groups[i].result, given))
        i++;
    if (i == out->count)
        out->groups[out->count++] = (answer_group){.result = given};
    out->groups[i].targets |= target_bit(target_index);
}

/* Ties go by the answer, so that nothing depends on the order in which targets were named. */
static bool comes_before(const json_t *schema, const answer_group *a, const answer_group *b)
{
    if (target_set_size(a->targets) != target_set_size(b->targets))
        return target_set_size(a->targets) > target_set_size(b->targets);
    int order = results_order(schema, a->result, b->result);
    return (order ? order : strcmp(result_observation(a->result), result_observation(b->result))) <
           0;
}

void compare(const job *done, comparison *out)
{
    out->job = done;
    out->count = 0;
    for (size_t i = 0; i < done->target_count; i++)
        if (outcome_is_compared(done->results[i].kind))
            add_to_group(out, i);
    out->is_anomaly =
        out->count > 1 || (out->count && out->groups[0].result->kind == OUTCOME_CRASHED);
    const json_t *expect = done->plan->expect;
    for (size_t i = 0; i < out->count; i++) {
        const result *given = out->groups[i].result;
        out->groups[i].allowed = (!expect || result_is_usual(given, expect)) &&
                                 !breaks_rules(done->plan->driver->observation_schema, given);
        out->is_anomaly |= !out->groups[i].allowed;
    }
    for (size_t i = 0; i < out->count && out->is_anomaly; i++) {
        answer_group group = out->groups[i];
        group.observation = shown_observation(out, group.result);
        group.accepted = group.result->kind == OUTCOME_ANSWERED &&
                         is_accepting(done->plan->driver->observation_schema, group.observation);
        size_t place = i;
        for (; place > 0 && comes_before(schema_of(out), &group, &out->groups[place - 1]); place--)
            out->groups[place] = out->groups[place - 1];
        out->groups[place] = group;
    }
}

const answer_group *group_of(const comparison *answers, size_t target_index)
{
    const answer_group *group = answers->groups;
    while (!(group->targets & target_bit(target_index)))
        group++;
    return group;
}

const json_t *schema_of(const comparison *answers)
{
    return answers->job->plan->driver->observation_schema;
}

void comparison_free(comparison *done)
{
    for (size_t i = 0; i < done->count; i++)
        json_decref(done->groups[i].observation);
}

static bool looks_like_a_wrong_one(const comparison *answers, const answer_group *right)
{
    for (const answer_group *other = answers->groups; other < answers->groups + answers->count;
         other++)
        if (!other->allowed && other->result->kind == right->result->kind &&
            json_equal(other->observation, right->observation))
            return true;
    return false;
}

/* Where a wrong answer only lacks a field that is not compared, the right one must show it. */
static json_t *telling_observation(const comparison *answers, const answer_group *group)
{
    const job *done = answers->job;
    json_t *fuller = group->allowed && looks_like_a_wrong_one(answers, group)
                         ? observation_named_by(answers, group->result, done->plan->expect)
                         : NULL;
    for (size_t i = 0; fuller && i < done->target_count; i++) {
        if (!(group->targets & target_bit(i)))
            continue;
        json_t *own = observation_named_by(answers, &done->results[i], done->plan->expect);
        if (!json_equal(own, fuller)) {
            json_decref(fuller);
            fuller = NULL;
        }
        json_decref(own);
    }
    return fuller ? fuller : json_incref(group->observation);
}

json_t *comparison_to_json(const comparison *answers, const roster *targets)
{
    json_t *groups = json_array();
    for (size_t i = 0; i < answers->count; i++) {
        const answer_group *group = &answers->groups[i];
        json_t *entry = json_pack("{so ss so}", "targets", roster_names(targets, group->targets),
                                  "outcome", outcome_name(group->result->kind), "observation",
                                  telling_observation(answers, group));
        if (answers->job->plan->expect || !group->allowed)
            json_object_set_new(entry, "allowed", json_boolean(group->allowed));
        json_array_append_new(groups, entry);
    }
    return groups;
}
