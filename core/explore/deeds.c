#include "explore/deeds.h"

#include "explore/shape.h"

#include <stdlib.h>
#include <string.h>

enum { MEMO_CELLS = 4096 };

struct remembered {
    uint64_t answers;
    size_t count;
    deed *all;
};

uint64_t rule_hash(const charge *made)
{
    const char *does = json_text_at(made->rule, "does", "");
    return made->rule ? hash_bytes(0, does, strlen(does)) : 0;
}

const deed *deed_with(const deeds *found, uint64_t key)
{
    for (size_t i = 0; i < found->count; i++)
        if (found->all[i].key == key)
            return &found->all[i];
    return NULL;
}

static void add_deed(deeds *found, const comparison *answers, const charge *made)
{
    uint64_t key = hash_bytes(0, made->cause, strlen(made->cause));
    deed *same = (deed *)deed_with(found, key);
    if (same)
        same->targets |= made->deviants;
    if (same || found->count == MAX_DEEDS)
        return;
    harm done = made->mistake.harm;
    const char *about = strstr(json_text_at(made->rule, "does", ""), " with ");
    bool is_named =
        made->standing || (made->accuses && (made->mistake.names_cause || made->mistake.whole));
    found->all[found->count++] = (deed){
        .key = key,
        .rule = rule_hash(made),
        .about = about ? hash_bytes(0, about, strlen(about)) : 0,
        .harm = done,
        .answer = shape_hash(answers->job, (size_t)__builtin_ctzll(made->deviants)),
        .targets = made->deviants,
        .score = made->score,
        .grouped = made->rule ? BY_RULE
                   : is_named ? BY_NAME
                              : BY_CHANGE,
        /* Where nobody is accused, mutants differ without end. One target on its own is news. */
        .is_pursued = !made->lacks && (made->accuses || (answers->count == 2 &&
                                                         target_set_size(made->deviants) == 1)),
        .lacks = made->lacks,
        .needs_others = !made->rule && done != HARM_CRASH && !answers->job->plan->expect,
        .is_stall = done == HARM_CRASH || done == HARM_HANG};
}

void deeds_of(const ledger *book, const job *done, deeds *found)
{
    found->count = 0;
    comparison answers;
    compare(done, &answers);
    bool all_allowed = done->plan->expect != NULL;
    for (size_t i = 0; i < answers.count; i++)
        all_allowed &=
            answers.groups[i].allowed && answers.groups[i].result->kind != OUTCOME_CRASHED;
    list charges = {0};
    if (answers.is_anomaly && !all_allowed)
        charges_of_anomaly(&book->standing, &book->targets, &answers, &charges);
    for (size_t i = 0; i < charges.count; i++)
        add_deed(found, &answers, charges.items[i]);
    list_free(&charges, charge_free);
    comparison_free(&answers);
}

/* A charge also goes by the missing features that the case uses. */
static uint64_t hash_lacks(const ledger *book, const job *done, uint64_t hash)
{
    buffer text = {0};
    for (size_t i = 0; i < done->target_count; i++) {
        size_t k, n;
        json_t *lack, *word;
        json_array_foreach (book->standing.lacking[i], k, lack) {
            if (!text.size)
                json_add(&text, done->plan->test_case);
            json_array_foreach (covered_by(json_object_get(lack, "case")), n, word)
                hash = scramble(hash + 1 +
                                (strcasestr(buffer_text(&text), json_string_value(word)) != NULL));
        }
    }
    buffer_free(&text);
    return hash;
}

/* Of all that its charges rest on; 0 if that is more than the answers. */
static uint64_t hash_answers(const job *done)
{
    uint64_t hash = 1 + (done->plan->expect != NULL);
    for (size_t i = 0; i < done->target_count; i++) {
        const result *given = &done->results[i];
        const char *text = result_observation(given);
        if (given->kind == OUTCOME_REFUSED_SETUP ||
            (done->plan->expect && outcome_is_compared(given->kind) &&
             given->checked != AS_EXPECTED))
            return 0;
        /* An answer that is allowed can only be charged with the rules that it broke. */
        if (done->plan->expect)
            hash = scramble(hash + given->kind +
                            (strstr(text, "\"broken\":[{") ? shape_hash(done, i) : 0));
        else
            hash = scramble(hash + outline_hash(done, i));
    }
    return hash;
}

void deeds_recall(deed_memo *memo, const ledger *book, const job *done, deeds *found)
{
    uint64_t answers = hash_answers(done);
    if (!answers) {
        deeds_of(book, done, found);
        return;
    }
    answers = hash_lacks(book, done, answers);
    memo->cells = memo->cells ? memo->cells : allocate(MEMO_CELLS * sizeof *memo->cells);
    struct remembered *cell = &memo->cells[answers % MEMO_CELLS];
    if (cell->answers != answers || !cell->all) {
        deeds_of(book, done, found);
        *cell = (struct remembered){answers, found->count,
                                    reallocate(cell->all, found->count + 1, sizeof(deed))};
        memcpy(cell->all, found->all, found->count * sizeof(deed));
    }
    found->count = cell->count;
    memcpy(found->all, cell->all, cell->count * sizeof(deed));
}

void deed_memo_free(deed_memo *memo)
{
    for (size_t i = 0; memo->cells && i < MEMO_CELLS; i++)
        free(memo->cells[i].all);
    free(memo->cells);
}
