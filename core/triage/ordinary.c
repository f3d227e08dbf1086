#include "triage/ordinary.h"

#include "case/test_case.h"
#include "run/reader.h"
#include "triage/compare.h"
#include "triage/focus.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SKETCH_WORDS = 8, SHORTLIST_SIZE = 24, MOST_PLAIN_CASES = 32, HEAVIEST_INPUT = 1 << 18 };

/* A bit for each word of an input. Lining two inputs up is slow, so sketches make a shortlist. */
typedef struct {
    uint64_t bits[SKETCH_WORDS];
} sketch;

typedef struct {
    json_t *side;
    size_t estimate, handicap;
} entry;

typedef struct {
    const driver *owner;
    const json_t *found;
    target_set suspects;
    sketch words;
    entry entries[SHORTLIST_SIZE]; /* nearest first */
} shortlist;

typedef struct {
    roster targets;
    shortlist *lists;
    size_t count;
    json_t *plain; /* arrays, by driver */
} searching;

static sketch sketch_of(const json_t *test_case)
{
    json_t *input = case_input(test_case);
    char *text = json_canonical(input);
    sketch words = {0};
    for (const char *at = text; *at;) {
        uint32_t hash = 0;
        bool word = isalnum((unsigned char)*at);
        for (; *at && (bool)isalnum((unsigned char)*at) == word; at++)
            hash = (hash ^ (unsigned char)*at) * 16777619U;
        hash = (hash >> 8) % (SKETCH_WORDS * 64);
        words.bits[hash / 64] |= (uint64_t)1 << hash % 64;
    }
    free(text);
    json_decref(input);
    return words;
}

static size_t sketch_distance(const sketch *a, const sketch *b)
{
    size_t differing = 0;
    for (size_t i = 0; i < SKETCH_WORDS; i++)
        differing += (size_t)__builtin_popcountll(a->bits[i] ^ b->bits[i]);
    return differing * EDIT_DISTANCE / 4;
}

bool result_accepts(const job *done, size_t target_index)
{
    const result *given = &done->results[target_index];
    json_t *observation = json_loads(result_observation(given), JSON_ALLOW_NUL, NULL);
    bool accepts = given->kind == OUTCOME_ANSWERED &&
                   is_accepting(done->plan->driver->observation_schema, observation);
    json_decref(observation);
    return accepts;
}

json_t *rules_broken_by(const job *done, size_t target_index)
{
    json_t *observation =
        json_loads(result_observation(&done->results[target_index]), JSON_ALLOW_NUL, NULL);
    json_t *rules =
        json_incref((json_t *)broken_rules(done->plan->driver->observation_schema, observation));
    json_decref(observation);
    return rules;
}

bool answers_as_usual(const job *done, size_t target_index)
{
    json_t *rules = rules_broken_by(done, target_index);
    bool usual = !rules && result_is_usual(&done->results[target_index], done->plan->expect);
    json_decref(rules);
    return usual;
}

static bool is_tagged(const json_t *test_case, const char *side)
{
    const char *last = strrchr(json_text_at(test_case, "tag", ""), '_');
    return last && strcasecmp(last + 1, side) == 0;
}

typedef struct {
    target_set right, accepting;
    bool disputed;
} verdicts;

static bool agree_but_for_faults(const job *done)
{
    job *focused = focus_on(NULL, done);
    comparison answers;
    compare(focused, &answers);
    bool agree = !answers.is_anomaly;
    comparison_free(&answers);
    focus_free(focused);
    return agree;
}

static bool suspects_are_cleared(const shortlist *near, const job *done)
{
    job *focused = focus_on(near->found, done);
    bool cleared = true;
    for (size_t i = 0; cleared && i < done->target_count; i++)
        cleared = !(near->suspects & target_bit(i)) || answers_as_usual(focused, i);
    focus_free(focused);
    return cleared;
}

/* With no `expect`, a target is taken to be right only where all agree. Its faults are left for
 * each finding to weigh. */
static verdicts verdicts_on(const job *done, bool is_control)
{
    const cc_plan *plan = done->plan;
    comparison answers;
    compare(done, &answers);
    verdicts seen = {.disputed = answers.is_anomaly};
    comparison_free(&answers);
    bool is_valid = plan->expect && (is_control || is_tagged(plan->test_case, "positive"));
    bool can_tell = plan->expect || !seen.disputed || agree_but_for_faults(done);
    for (size_t i = 0; can_tell && i < done->target_count; i++) {
        const result *given = &done->results[i];
        if (given->kind != OUTCOME_ANSWERED || !result_is_usual(given, plan->expect))
            continue;
        bool accepts = result_accepts(done, i);
        seen.accepting |= accepts ? target_bit(i) : 0;
        seen.right |= accepts || is_valid ? target_bit(i) : 0;
    }
    return seen;
}

static json_t *side_of(const job *done, const roster *targets)
{
    json_t *answers = json_object();
    for (size_t i = 0; i < done->target_count; i++)
        if (outcome_is_compared(done->results[i].kind))
            json_object_set_new(answers, targets->names[i], result_to_json(&done->results[i]));
    return json_pack("{sO so}", "case", done->plan->test_case, "answers", answers);
}

static void enter(shortlist *near, entry added)
{
    size_t at = SHORTLIST_SIZE - 1;
    json_decref(near->entries[at].side);
    for (; at && (!near->entries[at - 1].side || near->entries[at - 1].estimate > added.estimate);
         at--)
        near->entries[at] = near->entries[at - 1];
    near->entries[at] = added;
}

static void consider(searching *self, const job *done, bool is_control)
{
    const cc_plan *plan = done->plan;
    is_control |= json_is_true(json_object_get(plan->test_case, "control"));
    json_t *input = case_input(plan->test_case), *side = NULL;
    json_t *plain = json_object_get(self->plain, plan->driver->calls.name);
    if (is_control && json_array_size(plain) < MOST_PLAIN_CASES)
        json_array_append(plain, input);
    bool fits = plain && !is_tagged(plan->test_case, "negative") &&
                input_weight(plan->driver->case_schema, input) <= HEAVIEST_INPUT;
    json_decref(input);
    if (!fits)
        return;
    verdicts seen = verdicts_on(done, is_control);
    sketch words = sketch_of(plan->test_case);
    for (shortlist *near = self->lists; near < self->lists + self->count; near++) {
        if (near->owner != plan->driver || near->suspects & ~seen.right)
            continue;
        size_t handicap = (is_control ? 0 : BOUNDARY_HANDICAP) +
                          (seen.disputed ? DISPUTE_HANDICAP : 0) +
                          (near->suspects & ~seen.accepting ? REFUSAL_HANDICAP : 0);
        size_t estimate = handicap + sketch_distance(&words, &near->words) / (is_control ? 4 : 1);
        const entry *last = &near->entries[SHORTLIST_SIZE - 1];
        if ((last->side && last->estimate <= estimate) ||
            (seen.disputed && !suspects_are_cleared(near, done)))
            continue;
        side = side ? side : side_of(done, &self->targets);
        enter(near, (entry){json_incref(side), estimate, handicap});
    }
    json_decref(side);
}

static void read_cases(searching *self, const run_folder *run)
{
    failure unreadable;
    list controls = {0};
    bool good = run_read_controls(run, &self->targets, &controls, &unreadable);
    for (size_t i = 0; good && i < controls.count; i++)
        consider(self, controls.items[i], true);
    list_free(&controls, job_free);
    run_reader reader;
    job *next;
    good = run_reader_open(&reader, run, &self->targets, &unreadable);
    while (good && reader.cases.count < MAX_CASES_SEARCHED &&
           run_reader_next(&reader, &next, &unreadable) && next) {
        consider(self, next, false);
        job_free(next);
    }
    run_reader_close(&reader);
}

static void begin_list(searching *self, shortlist *near, const ordinary_search *search)
{
    failure absent;
    const char *name = json_text_at(search->faulty, "driver", "");
    const driver *owner = driver_named(self->targets.drivers, name, &absent);
    if (!owner || !case_validate(owner, search->faulty, &absent))
        return;
    near->owner = owner;
    near->found = search->found;
    near->words = sketch_of(search->faulty);
    if (!json_object_get(self->plain, name))
        json_object_set_new(self->plain, name, json_array());
    const json_t *suspects = json_object_get(search->found, "differing");
    for (size_t i = 0; i < self->targets.count; i++)
        near->suspects |= json_has_text(suspects, self->targets.names[i]) ? target_bit(i) : 0;
}

static void choose(shortlist *near, ordinary_search *search)
{
    json_t *faulty = case_input(search->faulty);
    for (entry *next = near->entries; next < near->entries + SHORTLIST_SIZE && next->side; next++) {
        json_t *input = case_input(json_object_get(next->side, "case"));
        size_t distance = change_distance(near->owner->case_schema, input, faulty);
        if (distance && (!search->ordinary || distance + next->handicap < search->remoteness)) {
            json_decref(search->ordinary);
            search->ordinary = json_incref(next->side);
            search->remoteness = distance + next->handicap;
        }
        json_decref(input);
        json_decref(next->side);
    }
    json_decref(faulty);
}

void ordinary_find(const run_folder *run, const list *drivers, ordinary_search *searches,
                   size_t count)
{
    searching self = {record_roster(&run->record, drivers),
                      allocate((count + 1) * sizeof(shortlist)), count, json_object()};
    for (size_t i = 0; i < count; i++)
        begin_list(&self, &self.lists[i], &searches[i]);
    if (json_object_size(self.plain))
        read_cases(&self, run);
    for (size_t i = 0; i < count; i++) {
        choose(&self.lists[i], &searches[i]);
        searches[i].plain = json_incref(
            json_object_get(self.plain, json_text_at(searches[i].faulty, "driver", "")));
    }
    json_decref(self.plain);
    free(self.lists);
}
