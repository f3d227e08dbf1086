#include "report/scorecard.h"

#include "base/skim.h"

static void count_findings(json_t *cards, const json_t *findings)
{
    size_t i, k;
    json_t *found, *name;
    json_array_foreach (findings, i, found) {
        bool worth = json_integer_at(found, "score", 0) >= SCORE_WORTH_REPORTING;
        const char *harm = json_text_at(found, "harm", NULL);
        json_array_foreach (json_object_get(found, "targets"), k, name) {
            json_t *card = json_object_get(cards, json_string_value(name));
            json_count(card, worth ? "worth" : "lesser", 1);
            if (worth && harm)
                json_count(json_object_get(card, "harms"), harm, 1);
        }
    }
}

/* Then the results, which may be millions, need not be read. */
static bool all_were_compared(const run_folder *run)
{
    bool all = run_is_complete(run) && !record_failed_target(&run->record);
    for (outcome kind = OUTCOME_ANSWERED; kind < OUTCOME_COUNT; kind++)
        all &= outcome_is_compared(kind) || !run->record.counts.outcomes[kind];
    return all;
}

static bool count_compared(json_t *cards, const run_folder *run, failure *why)
{
    json_reader reader;
    buffer name = {0};
    bool good = run_file_read(run, RUN_RESULTS, &reader, why);
    while (good && (good = json_reader_skip(&reader, why)) && !reader.ended) {
        text_span parts[2];
        skim_members(reader.text.data, (const char *[]){"outcome", "target"}, 2, parts);
        if (outcome_is_compared(outcome_named(skim_name(&name, parts[0]))))
            json_count(json_object_get(cards, skim_name(&name, parts[1])), "compared", 1);
    }
    buffer_free(&name);
    json_reader_close(&reader);
    return good;
}

json_t *scorecard_read(const dossier *facts, const json_t *coverage, failure *why)
{
    const run_record *record = &facts->run->record;
    const json_t *cases_by_driver = json_object_get(coverage, "cases");
    bool all = all_were_compared(facts->run);
    json_t *cards = json_object();
    for (size_t i = 0; i < record->target_count; i++) {
        json_int_t cases = json_integer_at(cases_by_driver, record->targets[i].driver, 0);
        json_object_set_new(cards, record->targets[i].name,
                            json_pack("{si si s{} sI}", "worth", 0, "lesser", 0, "harms",
                                      "compared", all ? cases : 0));
    }
    count_findings(cards, facts->findings);
    if (all || count_compared(cards, facts->run, why))
        return cards;
    json_decref(cards);
    return NULL;
}
