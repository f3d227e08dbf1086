#include "explore/leads.h"

#include "base/bytes.h"
#include "case/test_case.h"
#include "explore/marks.h"
#include "explore/shape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const grouping_names[] = {
    [BY_CHANGE] = "change", [BY_RULE] = "rule", [BY_NAME] = "name"};

json_t *lead_keys(const roster *targets, const deed *done, json_t *marks, const char *description)
{
    char *topic = marks_text(marks);
    json_t *keys = json_pack(
        "{so so so s{so so so so ss si sO}}", "test_id",
        json_sprintf("least-%012" PRIx64,
                     hash_bytes(done->key ^ done->targets, description, strlen(description)) >> 16),
        "description", text_to_json(description), "topic", text_to_json(topic), EXPLORED,
        "suspects", roster_names(targets, done->targets), "deed",
        json_sprintf("%" PRIx64, done->key), "rule", json_sprintf("%" PRIx64, done->rule), "about",
        json_sprintf("%" PRIx64, done->about), "grouped_by", grouping_names[done->grouped], "score",
        done->score, "marks", marks);
    free(topic);
    return keys;
}

json_t *lead_marks(const json_t *test_case)
{
    json_t *marks = json_object_get(json_object_get(test_case, EXPLORED), "marks");
    return json_is_object(marks) ? marks : NULL;
}

deed lead_deed(const roster *targets, const json_t *test_case)
{
    const json_t *stored = json_object_get(test_case, EXPLORED);
    deed done = {.key = strtoull(json_text_at(stored, "deed", ""), NULL, 16),
                 .rule = strtoull(json_text_at(stored, "rule", ""), NULL, 16),
                 .about = strtoull(json_text_at(stored, "about", ""), NULL, 16),
                 .score = (int)json_integer_at(stored, "score", 0)};
    for (grouping way = 0; way < COUNT_OF(grouping_names); way++)
        if (strcmp(json_text_at(stored, "grouped_by", ""), grouping_names[way]) == 0)
            done.grouped = way;
    for (size_t i = 0; i < targets->count; i++)
        if (json_has_text(json_object_get(stored, "suspects"), targets->names[i]))
            done.targets |= target_bit(i);
    return done;
}

void lead_set_suspects(json_t *test_case, const roster *targets, target_set suspects)
{
    json_object_set_new(json_object_get(test_case, EXPLORED), "suspects",
                        roster_names(targets, suspects));
}

bool leads_take(archive *self, const job *done, failure *why)
{
    json_t *test_case = done->plan->test_case;
    job *copy = job_new(&self->book.targets, test_case, NULL, why);
    if (!copy)
        return false;
    copy->place = done->place;
    for (size_t i = 0; i < done->target_count; i++)
        copy->results[i] = result_copy(&done->results[i]);
    list_add(&self->leads, copy);
    deed shown = lead_deed(&self->book.targets, test_case);
    known_add_finding(&self->explained, &shown, lead_marks(test_case));
    return true;
}

static bool has_finding(const ledger *book, const charge *made)
{
    char id[FINDING_ID_SIZE];
    make_id(id, &book->targets, made->cause, made->deviants);
    return json_object_get(book->findings.index_by_id, id);
}

/* A lead has the id that `run` would give, unless one of its suspects has that finding already. It
 * then goes by its change too. */
static bool add_charge(ledger *book, const comparison *answers, charge *made, bool is_later,
                       failure *why)
{
    const json_t *test_case = answers->job->plan->test_case;
    if (is_later) {
        char *cause = format_text("%s\n%s", made->cause, json_text_at(test_case, "topic", ""));
        free(made->cause);
        made->cause = cause;
    }
    char id[FINDING_ID_SIZE];
    make_id(id, &book->targets, made->cause, made->deviants);
    char *lead = case_id(test_case);
    json_object_set_new(json_object_at(book->confirmed, lead), id, json_integer(made->rank));
    free(lead);
    return findings_add(&book->findings, answers, made, why);
}

static bool add_lead(ledger *book, const job *lead, failure *why)
{
    deed shown = lead_deed(&book->targets, lead->plan->test_case);
    comparison answers;
    compare(lead, &answers);
    list charges = {0}, own = {0};
    if (answers.is_anomaly)
        charges_of_anomaly(&book->standing, &book->targets, &answers, &charges);
    /* For all of its suspects alike, or they would not share a finding. */
    bool good = true, is_later = false;
    for (size_t i = 0; i < charges.count; i++) {
        charge *made = charges.items[i];
        if (rule_hash(made) == shown.rule && !(made->deviants & ~shown.targets)) {
            list_add(&own, made);
            is_later |= has_finding(book, made);
        }
    }
    for (size_t i = 0; good && i < own.count; i++)
        good = add_charge(book, &answers, own.items[i], is_later, why);
    list_free(&own, NULL);
    list_free(&charges, charge_free);
    comparison_free(&answers);
    return good;
}

bool leads_write_findings(archive *self, run_status status, failure *why)
{
    ledger *book = &self->book;
    ledger_forget_findings(book);
    for (size_t i = 0; i < self->leads.count; i++)
        if (!add_lead(book, self->leads.items[i], why))
            return false;
    bool written = ledger_write_findings(book, status == RUN_COMPLETE, why);
    book->run->record.status = status;
    return written && archive_save(self, why);
}
