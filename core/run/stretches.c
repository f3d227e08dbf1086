#include "run/stretches.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RUN_STRETCHES "stretches.jsonl"

enum { SHORTEST = 64, LONGEST = 4096 };

static void read_next(stretches *self)
{
    failure cut_off;
    json_decref(self->next);
    if (!json_reader_next(&self->earlier, &self->next, &cut_off))
        self->next = NULL;
}

void stretches_open(stretches *self)
{
    failure unreadable;
    if (run_file_read(self->run, RUN_STRETCHES, &self->earlier, &unreadable))
        read_next(self);
}

static size_t number_at(const json_t *stretch, const char *key)
{
    return (size_t)json_integer_at(stretch, key, 0);
}

bool stretches_pass(stretches *self, run_reader *reader, failure *why)
{
    run_counts *counts = &self->run->record.counts;
    while (self->next && number_at(self->next, "first") == reader->cases.count) {
        size_t cases = number_at(self->next, "cases"), results = number_at(self->next, "results");
        bool passed;
        if (!run_reader_pass(reader, cases, results, json_text_at(self->next, "digest", ""),
                             &passed, why))
            return false;
        if (!passed)
            break;
        counts->cases_run += cases;
        counts->results += results;
        for (outcome kind = OUTCOME_NONE + 1; kind < OUTCOME_COUNT; kind++)
            counts->outcomes[kind] += number_at(self->next, outcome_name(kind));
        self->used = ftell(self->earlier.file);
        read_next(self);
    }
    return true;
}

static bool write_stretch(stretches *self, const char *digest_of_lines, failure *why)
{
    if (!self->file && !(self->file = run_file_continue(self->run, RUN_STRETCHES, self->used, why)))
        return false;
    json_t *line = json_pack("{sI sI sI ss}", "first", (json_int_t)self->first, "cases",
                             (json_int_t)self->cases, "results", (json_int_t)self->counts.results,
                             "digest", digest_of_lines);
    for (outcome kind = OUTCOME_NONE + 1; kind < OUTCOME_COUNT; kind++)
        if (self->counts.outcomes[kind])
            json_object_set_new(line, outcome_name(kind),
                                json_integer((json_int_t)self->counts.outcomes[kind]));
    char *text = json_canonical(line);
    /* What is kept of an earlier go ends with a brace. */
    fprintf(self->file, "\n%s", text);
    free(text);
    json_decref(line);
    return file_flush(self->file, self->run->path, why);
}

static bool end_stretch(stretches *self, failure *why)
{
    digest_text whole = line_digest_end(&self->lines);
    bool good = self->cases < SHORTEST || write_stretch(self, whole.text, why);
    self->cases = 0;
    self->counts = (run_counts){0};
    return good;
}

/* A resumed run must see the others: it runs them again, or searches for their limits. */
static bool is_settled(const job *done)
{
    return done->wanted && !targets_unsettled(done) &&
           !json_object_get(done->plan->test_case, "limit_search");
}

bool stretches_add(stretches *self, size_t number, const job *done, bool is_anomaly,
                   const buffer *lines, failure *why)
{
    if (is_anomaly || !is_settled(done))
        return !self->cases || end_stretch(self, why);
    if (self->cases++ == 0)
        self->first = number;
    for (size_t i = 0; i < done->target_count; i++)
        self->counts.outcomes[done->results[i].kind]++;
    for (const char *line = buffer_text(lines), *end; (end = strchr(line, '\n')); line = end + 1) {
        line_digest_add(&self->lines, line, (size_t)(end - line));
        self->counts.results++;
    }
    return self->cases < LONGEST || end_stretch(self, why);
}

void stretches_close(stretches *self, bool complete)
{
    json_reader_close(&self->earlier);
    json_decref(self->next);
    line_digest_end(&self->lines);
    if (self->file)
        fclose(self->file);
    char *path = run_file(self->run, RUN_STRETCHES);
    if (complete)
        unlink(path);
    free(path);
}
