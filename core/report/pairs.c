#include "report/pairs.h"

#include "base/bytes.h"
#include "case/change_text.h"
#include "case/test_case.h"
#include "report/dossier.h"
#include "report/fields.h"
#include "run/pair_files.h"
#include "triage/ordinary.h"
#include "triage/wording.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_ANSWER_SIZE = 100 };

static json_t *lead_side(const json_t *found)
{
    json_t *answers = json_object(), *group, *name;
    size_t i, k;
    json_array_foreach (json_object_get(found, "groups"), i, group)
        json_array_foreach (json_object_get(group, "targets"), k, name)
            json_object_set(answers, json_string_value(name), group);
    return json_pack("{sO so}", "case", json_object_get(found, "lead"), "answers", answers);
}

static json_t *faulty_case(const json_t *pair)
{
    return json_object_get(json_object_get(pair, "faulty"), "case");
}

static json_t *worded(void (*add)(buffer *out, const place *change), const place *change)
{
    buffer text = {0};
    add(&text, change);
    json_t *words = text_to_json(buffer_text(&text));
    buffer_free(&text);
    return words;
}

static void add_ordinary(json_t *pair, json_t *side, const list *drivers, bool however_far)
{
    failure unusable;
    const json_t *first = json_object_get(side, "case"), *second = faulty_case(pair);
    const driver *owner = driver_named(drivers, json_text_at(second, "driver", ""), &unusable);
    if (!side || !owner || !case_validate(owner, first, &unusable) ||
        !case_validate(owner, second, &unusable))
        return;
    json_t *before = case_input(first), *after = case_input(second);
    place *change = change_between(owner->case_schema, before, after);
    if (however_far ? change->edits > 0 : change_is_small(change))
        json_object_update_new(pair, json_pack("{sO so so}", "ordinary", side, "change",
                                               worded(change_add_name, change), "diff",
                                               worded(change_add_diff, change)));
    place_free(change);
    json_decref(before);
    json_decref(after);
}

static bool read_pair(const run_folder *run, const json_t *found, const list *drivers, json_t *pair,
                      failure *why)
{
    const char *id = json_text_at(found, "id", "");
    json_t *minimal, *ordinary = NULL;
    bool good = pair_side_read(run, RUN_MINIMAL, id, &minimal, why) &&
                (!minimal || pair_side_read(run, RUN_ORDINARY, id, &ordinary, why));
    /* A case without its answers would be shown beside those of another. */
    bool minimized = json_object_size(json_object_get(minimal, "answers")) > 0;
    json_object_set_new(pair, "faulty", minimized ? json_incref(minimal) : lead_side(found));
    json_object_set_new(pair, "minimized", json_boolean(minimized));
    if (good && minimized)
        add_ordinary(pair, ordinary, drivers, true);
    json_decref(minimal);
    json_decref(ordinary);
    return good;
}

/* As in a finding's groups, a judged-only field is shown only where `expect` names it. An answer
 * with a fault stays whole, since any field may show that. */
static void trim_answers(const json_t *pair, const json_t *found, const list *drivers)
{
    failure unknown;
    const driver *owner = driver_named(drivers, json_text_at(found, "driver", ""), &unknown);
    const json_t *expect = json_object_get(found, "expect");
    char *named = expect ? json_canonical(expect) : copy_text("");
    const char *side_name, *name;
    json_t *side, *answer;
    json_object_foreach ((json_t *)pair, side_name, side) {
        json_object_foreach (json_object_get(side, "answers"), name, answer) {
            json_t *observation = json_object_get(answer, "observation");
            if (owner && !json_object_get(observation, "broken"))
                drop_uncompared(owner->observation_schema, observation, named);
        }
    }
    free(named);
}

json_t *pairs_read(const run_folder *run, const json_t *findings, const list *drivers, failure *why)
{
    ordinary_search *searches = allocate((json_array_size(findings) + 1) * sizeof *searches);
    json_t *pairs = json_object();
    size_t count = 0;
    bool good = true;
    for (size_t i = 0; good && i < json_array_size(findings); i++) {
        const json_t *found = json_array_get(findings, i);
        json_t *pair = json_object_at(pairs, json_text_at(found, "id", ""));
        good = read_pair(run, found, drivers, pair, why);
        if (!json_object_get(pair, "ordinary"))
            searches[count++] =
                (ordinary_search){.found = found, .faulty = json_incref(faulty_case(pair))};
    }
    if (good)
        ordinary_find(run, drivers, searches, count);
    for (ordinary_search *done = searches; done < searches + count; done++) {
        add_ordinary(json_object_get(pairs, json_text_at(done->found, "id", "")), done->ordinary,
                     drivers, false);
        json_decref(done->faulty);
        json_decref(done->ordinary);
        json_decref(done->plain);
    }
    free(searches);
    for (size_t i = 0; good && i < json_array_size(findings); i++) {
        const json_t *found = json_array_get(findings, i);
        trim_answers(json_object_get(pairs, json_text_at(found, "id", "")), found, drivers);
    }
    if (good)
        return pairs;
    json_decref(pairs);
    return NULL;
}

static bool is_answered(const json_t *answer)
{
    return outcome_named(json_text_at(answer, "outcome", NULL)) == OUTCOME_ANSWERED;
}

/* Takes out of `shared` the fields that some answer of the side has otherwise. */
static void keep_shared(json_t *shared, const json_t *side)
{
    const char *name, *path;
    json_t *answer, *value;
    void *next;
    json_object_foreach (json_object_get(side, "answers"), name, answer) {
        json_t *fields = fields_of(json_object_get(answer, "observation"));
        if (is_answered(answer))
            json_object_foreach_safe(shared, next, path,
                                     value) if (!json_equal(value, json_object_get(fields, path)))
                json_object_del(shared, path);
        json_decref(fields);
    }
}

/* A field that belongs with the one before it does not repeat their path. */
static void add_fields_but(buffer *out, json_t *fields, const json_t *shared)
{
    const char *path, *previous = NULL;
    json_t *value;
    json_object_foreach (fields, path, value) {
        if (json_object_get(shared, path))
            continue;
        const char *dot = strrchr(path, '.');
        bool follows = previous && dot && strncmp(previous, path, (size_t)(dot + 1 - path)) == 0;
        buffer_format(out, "%s%s ", previous ? ", " : "", follows ? dot + 1 : path);
        for (const char *at = json_string_value(value); at && *at; at++)
            buffer_add(out, *at == '\n' ? " " : at, 1);
        previous = path;
    }
}

static void add_brief_answer(buffer *out, const json_t *pair, const json_t *answer)
{
    const json_t *faulty = json_object_get(pair, "faulty");
    size_t start = out->size;
    add_answer(out, answer);
    /* With nobody to compare, the fault may lie in any field. */
    if (out->size - start <= SHORT_ANSWER_SIZE || !is_answered(answer) ||
        json_object_size(json_object_get(faulty, "answers")) < 2)
        return;
    json_t *fields = fields_of(json_object_get(answer, "observation")), *shared = json_copy(fields);
    keep_shared(shared, json_object_get(pair, "ordinary"));
    keep_shared(shared, faulty);
    if (json_object_size(shared) < json_object_size(fields)) {
        buffer_resize(out, start);
        add_fields_but(out, fields, shared);
    }
    json_decref(shared);
    json_decref(fields);
}

void pair_add_answer(buffer *out, const json_t *pair, const char *side, const char *target_name)
{
    json_t *answer = json_deep_copy(side_answer(json_object_get(pair, side), target_name));
    /* It is the driver's judgement, and no part of what the target said. */
    json_object_del(json_object_get(answer, "observation"), "broken");
    add_brief_answer(out, pair, answer);
    json_decref(answer);
}

json_t *pair_targets_by_answer(const json_t *pair, const char *side)
{
    json_t *grouped = json_object(), *answer;
    const char *name;
    json_object_foreach (json_object_get(json_object_get(pair, side), "answers"), name, answer) {
        buffer words = {0};
        pair_add_answer(&words, pair, side, name);
        if (!json_object_get(grouped, buffer_text(&words)))
            json_object_set_new_nocheck(grouped, buffer_text(&words), json_array());
        json_array_append_new(json_object_get(grouped, buffer_text(&words)), json_string(name));
        buffer_free(&words);
    }
    return grouped;
}

const json_t *finding_rule(const json_t *found, const char *target_name)
{
    const json_t *answer = group_with(json_object_get(found, "groups"), target_name);
    const json_t *rules = json_object_get(json_object_get(answer, "observation"), "broken");
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const json_t *rule = json_array_get(rules, i);
        if (json_object_get(rule, "cites") &&
            json_equal(json_object_get(rule, "does"), json_object_get(found, "kind")))
            return rule;
    }
    return json_object_get(found, "lead");
}
