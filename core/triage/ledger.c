#include "triage/ledger.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>

bool ledger_read_confirmed(ledger *self, const run_folder *from, failure *why)
{
    json_reader reader;
    json_t *line = NULL, *name;
    bool good = run_file_read(from, RUN_EXCHANGES, &reader, why);
    while (good && (good = json_reader_next(&reader, &line, why)) && line) {
        buffer id = {0};
        json_add_plain(&id, json_object_get(line, "test_id"));
        json_object_set(json_object_at(self->transcripts, buffer_text(&id)),
                        json_text_at(line, "target", ""), json_object_get(line, "transcript"));
        size_t i;
        json_array_foreach (json_object_get(line, "findings"), i, name)
            json_object_set_new(json_object_at(self->confirmed, buffer_text(&id)),
                                json_string_value(name), json_true());
        buffer_free(&id);
        json_decref(line);
    }
    json_reader_close(&reader);
    return good;
}

bool ledger_open(ledger *self, failure *why)
{
    self->confirmed = json_object();
    self->transcripts = json_object();
    self->chains = (chain_results){json_object(), json_object()};
    list controls = {0};
    bool read = run_read_controls(self->run, &self->targets, &controls, why);
    for (size_t i = 0; read && i < controls.count; i++) {
        comparison answers;
        compare(controls.items[i], &answers);
        standing_learn(&self->standing, &answers);
        comparison_free(&answers);
    }
    list_free(&controls, job_free);
    return read && ledger_restart(self, why);
}

static void close_file(FILE **file)
{
    if (*file)
        fclose(*file);
    *file = NULL;
}

void ledger_forget_findings(ledger *self)
{
    findings_free(&self->findings);
    self->findings = (finding_set){.targets = &self->targets, .confirmed = self->confirmed};
}

bool ledger_continue(ledger *self, run_reader *reader, job *first_open, long size, failure *why)
{
    for (size_t i = 0; first_open && i < first_open->target_count; i++)
        result_free(&first_open->results[i]);
    reader->without_results = true;
    self->next_case = reader->cases.count - (first_open != NULL);
    self->results = run_file_continue(self->run, RUN_RESULTS, size, why);
    if (!self->results)
        return false;
    /* What was kept ends with a brace. */
    fputs(size ? "\n" : "", self->results);
    self->results_size = size + (size > 0);
    return true;
}

bool ledger_restart(ledger *self, failure *why)
{
    ledger_forget_findings(self);
    run_counts *counts = &self->run->record.counts;
    counts->cases_run = counts->results = counts->anomalies = counts->findings =
        counts->unconfirmed = 0;
    memset(counts->outcomes, 0, sizeof counts->outcomes);
    close_file(&self->results);
    self->results_size = 0;
    close_file(&self->anomalies);
    self->anomalies = run_file_create(self->run, RUN_ANOMALIES, why);
    return self->anomalies != NULL;
}

static bool write_lines(ledger *self, FILE *file, failure *why)
{
    size_t size = self->lines.size;
    bool written = fwrite(buffer_text(&self->lines), 1, size, file) == size;
    buffer_resize(&self->lines, 0);
    return written || file_flush(file, self->run->path, why);
}

static bool add_anomaly(ledger *self, const comparison *anomaly, failure *why)
{
    self->run->record.counts.anomalies++;
    list charges = {0};
    /* A search makes findings only of what it has shrunk. */
    if (!self->run->record.search.is_on)
        charges_of_anomaly(&self->standing, &self->targets, anomaly, &charges);
    bool good = true;
    for (size_t i = 0; good && i < charges.count; i++)
        good = findings_add(&self->findings, anomaly, charges.items[i], why);
    list_free(&charges, charge_free);
    json_t *line =
        json_pack("{sO so}", "test_id", json_object_get(anomaly->job->plan->test_case, "test_id"),
                  "groups", comparison_to_json(anomaly, &self->targets));
    json_add(&self->lines, line);
    json_decref(line);
    buffer_add_text(&self->lines, "\n");
    return good && write_lines(self, self->anomalies, why);
}

void ledger_charges(const ledger *self, const job *done, list *charges)
{
    comparison answers;
    compare(done, &answers);
    if (answers.is_anomaly)
        charges_of_anomaly(&self->standing, &self->targets, &answers, charges);
    comparison_free(&answers);
}

static bool write_results(ledger *self, job *done, bool is_anomaly, failure *why)
{
    job_add_lines(&self->lines, &self->targets, done);
    done->place.of_results = self->results_size;
    self->results_size += (long)self->lines.size;
    return (!self->uneventful || stretches_add(self->uneventful, self->next_case++, done,
                                               is_anomaly, &self->lines, why)) &&
           write_lines(self, self->results, why);
}

bool ledger_add(ledger *self, job *done, failure *why)
{
    run_counts *counts = &self->run->record.counts;
    size_t results = 0;
    for (size_t i = 0; i < done->target_count; i++) {
        results += done->results[i].kind != OUTCOME_NONE;
        counts->outcomes[done->results[i].kind]++;
    }
    counts->results += results;
    counts->cases_run += results > 0;
    comparison answers;
    compare(done, &answers);
    bool good = (!self->results || write_results(self, done, answers.is_anomaly, why)) &&
                (!answers.is_anomaly || add_anomaly(self, &answers, why));
    comparison_free(&answers);
    return good;
}

bool ledger_flush(ledger *self, failure *why)
{
    return (!self->results || file_flush(self->results, self->run->path, why)) &&
           file_flush(self->anomalies, self->run->path, why);
}

void ledger_free(ledger *self)
{
    close_file(&self->results);
    close_file(&self->anomalies);
    findings_free(&self->findings);
    standing_free(&self->standing);
    json_decref(self->confirmed);
    json_decref(self->transcripts);
    json_decref(self->chains.pairs);
    json_decref(self->chains.findings);
    buffer_free(&self->lines);
}
