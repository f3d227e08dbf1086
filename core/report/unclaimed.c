#include "report/unclaimed.h"

#include "report/baseline.h"
#include "triage/wording.h"

static const json_t *schema_for(const roster *targets, const char *target_name)
{
    size_t index = roster_index(targets, target_name);
    failure unknown;
    const driver *owner =
        index < targets->count
            ? driver_named(targets->drivers, targets->driver_names[index], &unknown)
            : NULL;
    return owner ? owner->observation_schema : NULL;
}

/* An answer is to be worded with the fields that the entry's has. */
static void want_answers(json_t *wanted, const json_t *entry)
{
    json_t *claims = claims_of(entry), *answer;
    json_object_update_missing(wanted, claims);
    json_decref(claims);
    buffer key = {0};
    const char *name;
    json_object_foreach (json_object_get(entry, "answers"), name, answer)
        if (json_object_get(wanted, claim_key(&key, name, json_object_get(entry, "lead"))))
            json_object_set_new(wanted, key.data, json_pack("{sO}", "before", answer));
    buffer_free(&key);
}

/* Sets each wanted claim to its answer in words, if the run compared one. */
static bool read_answers(const dossier *now, json_t *wanted, failure *why)
{
    const run_folder *run = now->run;
    roster targets = record_roster(&run->record, now->drivers);
    json_reader reader;
    json_t *line;
    buffer text = {0};
    bool good = run_file_read(run, RUN_RESULTS, &reader, why);
    while (good && (good = json_reader_next(&reader, &line, why)) && line) {
        const char *key =
            claim_key(&text, json_text_at(line, "target", ""), json_object_get(line, "test_id"));
        void *place = json_object_iter_at(wanted, key);
        if (place && outcome_is_compared(outcome_named(json_text_at(line, "outcome", NULL)))) {
            drop_uncompared(schema_for(&targets, json_text_at(line, "target", "")),
                            json_object_get(line, "observation"),
                            json_text_at(json_object_iter_value(place), "before", ""));
            buffer_resize(&text, 0);
            add_answer(&text, line);
            json_object_iter_set_new(wanted, place, json_string(text.data));
        }
        json_decref(line);
    }
    buffer_free(&text);
    json_reader_close(&reader);
    return good;
}

json_t *answers_unclaimed(const json_t *entries, const json_t *currents, const dossier *now,
                          failure *why)
{
    json_t *present = index_ids(currents), *answers = json_object(), *entry;
    size_t i;
    json_array_foreach (entries, i, entry) {
        const json_t *current = json_object_get(present, json_text_at(entry, "id", ""));
        if (!current ||
            !json_equal(json_object_get(entry, "test_ids"), json_object_get(current, "test_ids")))
            want_answers(answers, entry);
    }
    json_decref(present);
    if (!json_object_size(answers) || read_answers(now, answers, why))
        return answers;
    json_decref(answers);
    return NULL;
}

bool add_cases_not_run(json_t *current, const json_t *entry, const json_t *answers)
{
    json_t *listed = json_object_get(current, "test_ids"), *id, *answer;
    json_t *absent = cases_not_in(json_object_get(entry, "test_ids"), listed);
    buffer key = {0};
    size_t i, before = json_array_size(listed);
    json_array_foreach (absent, i, id) {
        bool ran = false;
        const char *name;
        json_object_foreach (json_object_get(entry, "answers"), name, answer)
            ran |= json_is_string(json_object_get(answers, claim_key(&key, name, id)));
        if (!ran && json_object_get(entry, "answers"))
            json_array_append(listed, id);
    }
    buffer_free(&key);
    json_decref(absent);
    return json_array_size(listed) > before;
}
