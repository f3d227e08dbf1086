#include "explore/deeds.h"

#include "explore/shape.h"

#include <string.h>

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
    bool is_named =
        made->standing || (made->accuses && (made->mistake.names_cause || made->mistake.whole));
    found->all[found->count++] = (deed){
        .key = key,
        .rule = rule_hash(made),
        .answer = shape_hash(answers->job, (size_t)__builtin_ctzll(made->deviants)),
        .targets = made->deviants,
        .score = made->score,
        .grouped = made->rule ? BY_RULE
                   : is_named ? BY_NAME
                              : BY_CHANGE,
        /* Where nobody is accused, mutants differ without end. One target on its own is news. */
        .is_pursued =
            made->accuses || (answers->count == 2 && target_set_size(made->deviants) == 1),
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
