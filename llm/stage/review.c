#include "stage/review.h"

#include "base/memory.h"
#include "base/text.h"
#include "case/expect.h"
#include "case/test_case.h"
#include "engine/expansion.h"
#include "stage/batches.h"
#include "stage/case_shape.h"
#include "stage/evidence.h"

#include <stdlib.h>

/* About the cases of one batch of constraints. */
enum { REVIEW_BATCH_SIZE = 20 };

static const char *const levels[] = {"none", "MAY", "SHOULD", "MUST"};
enum { NO_LEVEL, DEFAULT_LEVEL = 2 };

/* An item is {"id", "case"}, and "bare" once it has proved too long with its context. */
typedef struct {
    stage_tools *tools;
    json_t *changes;
    review_counts *counts;
} reading;

/* Past the end for a word that is no level. */
static size_t rank_of(const char *level)
{
    size_t rank = 0;
    while (rank < COUNT_OF(levels) && !texts_equal(levels[rank], level))
        rank++;
    return rank;
}

static void note_change(reading *work, const json_t *test_case, const char *change,
                        const char *reason)
{
    json_array_append_new(work->changes, json_pack("{sO ss ss s{sO sO*}}", "test_id",
                                                   json_object_get(test_case, "test_id"), "change",
                                                   change, "reason", reason, "was", "expect",
                                                   json_object_get(test_case, "expect"), "level",
                                                   json_object_get(test_case, "level")));
}

static bool note_oracle(void *context, const driver *owner, json_t *valid, failure *why)
{
    cc_plan *plan = plan_make(owner, valid, NULL, why);
    if (!plan)
        return false;
    /* [{}] allows all: such a driver accuses through faults, which no `expect` can undo. */
    for (size_t i = 0; i < json_array_size(plan->expect); i++)
        *(bool *)context |= json_object_size(json_array_get(plan->expect, i)) > 0;
    plan_free(plan);
    return true;
}

static bool driver_knows_answers(const driver *owner, json_t *test_case)
{
    bool knows = false;
    failure unprepared;
    json_t *bare = json_copy(test_case);
    json_object_del(bare, "expect");
    bool prepared = case_expand(owner, bare, MAX_SWEEP_CASES, note_oracle, &knows, &unprepared);
    json_decref(bare);
    return prepared && knows;
}

static void describe_cases(void *context, const json_t *items, wording *words)
{
    static const char *const shown[] = {"sweep", "limit_search", "if_offered", "expect", "level"};
    const reading *work = context;
    buffer text = {0};
    json_t *cases = json_array();
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *test_case = json_object_get(json_array_get(items, i), "case");
        json_array_append(cases, test_case);
        evidence_write_case(&text, work->tools->library, test_case);
        for (size_t j = 0; j < COUNT_OF(shown); j++)
            if (json_object_get(test_case, shown[j])) {
                buffer_format(&text, "%s: ", shown[j]);
                evidence_write_json(&text, "", json_object_get(test_case, shown[j]));
            }
        buffer_add_text(&text, "\n");
    }
    prompt_set(words->values, "items", &text);
    wording_narrow(words, cases, NULL);
    evidence_set_context(work->tools, items_are_bare(items) ? NULL : cases, words->values);
    json_decref(cases);
}

static json_t *with_more(const json_t *expect, const json_t *more)
{
    json_t *all = json_copy((json_t *)expect);
    for (size_t i = 0; i < json_array_size(more); i++) {
        json_t *answer = json_array_get(more, i);
        bool is_new = true;
        for (size_t j = 0; j < json_array_size(all); j++)
            is_new = is_new && !json_equal(json_array_get(all, j), answer);
        if (is_new)
            json_array_append(all, answer);
    }
    return all;
}

/* With no `expect` at all, the majority would judge, and could accuse what both readings allow. */
static void allow_all(json_t *test_case)
{
    json_t *all = json_pack("[{} {ss} {ss}]", "outcome", "closed", "outcome", "refused_setup");
    if (expect_allows(json_object_get(test_case, "expect"), OUTCOME_TIMEOUT, NULL))
        json_array_append_new(all, json_pack("{ss}", "outcome", "timeout"));
    json_object_update_new(test_case, json_pack("{so ss}", "expect", all, "level", "MAY"));
}

/* An objection that is no well-formed answer still stands. */
static void amend(reading *work, json_t *test_case, const json_t *more, size_t rank,
                  const char *reason)
{
    const json_t *before = json_object_get(test_case, "expect");
    json_t *expect = with_more(before, more);
    bool widens = json_array_size(expect) > json_array_size(before);
    bool lowers = rank < rank_of(json_text_at(test_case, "level", levels[DEFAULT_LEVEL]));
    failure malformed;
    if (rank == NO_LEVEL ||
        !expect_validate(expect, work->tools->driver->observation_schema, &malformed)) {
        note_change(work, test_case, "dropped", reason);
        allow_all(test_case);
        work->counts->dropped++;
    } else if (widens || lowers) {
        note_change(work, test_case, widens ? "widened" : "lowered", reason);
        json_object_set(test_case, "expect", expect);
        if (lowers)
            json_object_set_new(test_case, "level", json_string(levels[rank]));
        work->counts->widened += widens;
        work->counts->lowered += !widens;
    }
    json_decref(expect);
}

static bool take_reading(void *context, json_t *item, const json_t *entry)
{
    reading *work = context;
    const json_t *more = json_object_get(entry, "also_allowed");
    size_t rank = rank_of(json_text_at(entry, "level", ""));
    if (!json_is_array(more) || rank == COUNT_OF(levels))
        return false;
    amend(work, json_object_get(item, "case"), more, rank, json_text_at(entry, "reason", ""));
    work->counts->read++;
    return true;
}

static json_t *reading_shape(void *context, const wording *words)
{
    (void)context;
    return object_shape(json_pack("{s{ss} s{ss} so s{s[ssss]}}", "id", "type", "string", "reason",
                                  "type", "string", "also_allowed", answers_shape(words), "level",
                                  "enum", "MUST", "SHOULD", "MAY", "none"));
}

bool review_cases(stage_tools *tools, json_t *cases, size_t first, json_t *changes,
                  review_counts *counts, failure *why)
{
    *counts = (review_counts){0};
    reading work = {tools, changes, counts};
    json_t *items = json_array();
    for (size_t i = first; i < json_array_size(cases); i++) {
        json_t *test_case = json_array_get(cases, i);
        if (!json_object_get(test_case, "expect"))
            continue;
        char *id = case_id(test_case);
        if (driver_knows_answers(tools->driver, test_case)) {
            note_change(&work, test_case, "overruled", "The driver works out the answers.");
            json_object_del(test_case, "expect");
            counts->overruled++;
        } else {
            json_array_append_new(items, json_pack("{ss sO}", "id", id, "case", test_case));
        }
        free(id);
    }
    batch_task task = {.name = "review",
                       .list_key = "cases",
                       .context = &work,
                       .entry_schema = reading_shape,
                       .describe = describe_cases,
                       .take_answer = take_reading,
                       .shrink = item_show_bare};
    bool asked = ask_items(tools, &task, items, REVIEW_BATCH_SIZE, why);
    json_decref(items);
    return asked;
}
