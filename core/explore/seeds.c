/* The start of a search, and its start again: what the folder holds. */
#include "engine/pass.h"
#include "explore/leads.h"
#include "explore/state.h"

/* A mutant gets this share of the time-out, or so many times what the slowest seed needed. */
enum { IMPATIENCE = 8, MARGIN = 4, LEAST_PATIENCE_MS = 250 };

static bool next_seed(void *context, job **next, failure *why)
{
    search *self = context;
    *next = self->first_open;
    self->first_open = NULL;
    if (!*next && !run_reader_next(&self->reader, next, why))
        return false;
    if (*next) {
        (*next)->wanted &= self->kept.live;
        watch_sending(&self->targets, 0);
    }
    return true;
}

static bool take_seed(void *context, job *done, failure *why)
{
    search *self = context;
    /* Results are stored in order, so none is after the first that is missing. */
    if (!search_is_whole(self, done, self->kept.live)) {
        search_check_targets(self);
        self->is_cut = true;
        return true;
    }
    for (size_t i = 0; i < done->target_count; i++)
        if (done->results[i].kind == OUTCOME_ANSWERED)
            search_be_patient(self, (size_t)done->results[i].milliseconds * MARGIN);
    deeds found;
    return archive_take(&self->kept, done, &found, why) && search_tick(self, why);
}

/* A mutant that the folder has may not have been looked into yet. */
static bool take_stored(search *self, job *stored, failure *why)
{
    archive *kept = &self->kept;
    const json_t *from =
        json_object_get(json_object_get(stored->plan->test_case, EXPLORED), "from");
    bool is_mutant = from && corpus_size(&kept->kept) >= kept->kept.seeds;
    size_t parent = is_mutant ? corpus_find(&kept->kept, from) : SIZE_MAX;
    deeds found;
    if (!archive_take(kept, stored, &found, why))
        return false;
    if (parent == SIZE_MAX || !found.count)
        return true;
    json_t *parent_case = corpus_read(&kept->kept, parent, why);
    json_t *before = heritable_input(kept->driver, parent_case);
    if (parent_case)
        inquiries_suspect(&self->suspicions, stored, &found, parent, before);
    json_decref(before);
    json_decref(parent_case);
    return parent_case != NULL;
}

/* Takes the cases that have their results, and cuts results.jsonl off after them. */
static bool recall(search *self, long *cases_end, failure *why)
{
    run_folder *run = self->order->run;
    ledger *book = &self->kept.book;
    run_reader *reader = &self->reader;
    if (!archive_open(&self->kept, run, self->order->drivers, why) ||
        (run_has_file(run, RUN_EXCHANGES) && !ledger_read_confirmed(book, run, why)) ||
        !run_reader_open(reader, run, &book->targets, why))
        return false;
    self->sender.driver = self->mutants.maker.driver = self->kept.driver;
    self->sender.targets = &book->targets;
    reader->numbers = self->sender.as_written ? NULL : &self->sender.numbers;
    long results_end = 0;
    bool good;
    while ((good = run_reader_next(reader, &self->first_open, why)) && self->first_open &&
           has_results(self->first_open, self->kept.live)) {
        good = take_stored(self, self->first_open, why);
        job_free(self->first_open);
        self->first_open = NULL;
        results_end = reader->results_used;
        *cases_end = ftell(reader->cases.file);
        if (!good)
            return false;
    }
    return good && ledger_continue(book, reader, self->first_open, results_end, why);
}

bool search_take_up(search *self, failure *why)
{
    long cases_end = 0;
    if (!recall(self, &cases_end, why))
        return false;
    bool good = leads_write_findings(&self->kept, RUN_RUNNING, why);
    search_be_patient(self, self->kept.driver->calls.timeout_ms / IMPATIENCE);
    search_be_patient(self, LEAST_PATIENCE_MS);
    if (good && self->kept.live && corpus_size(&self->kept.kept) < self->kept.kept.seeds) {
        good = pass_run(self->order->fleet, self->order->mode,
                        &(source){next_seed, take_seed, .tick = search_tick,
                                  .is_over = search_is_over, .context = self},
                        why);
        cases_end = ftell(self->reader.cases.file);
    }
    job_free(self->first_open);
    self->first_open = NULL;
    run_reader_close(&self->reader);
    return good && (corpus_size(&self->kept.kept) < self->kept.kept.seeds ||
                    archive_continue(&self->kept, cases_end, why));
}
