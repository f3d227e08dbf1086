#include "explore/search.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "engine/pass.h"
#include "explore/breeder.h"
#include "explore/leads.h"
#include "explore/timeline.h"
#include "explore/verdicts.h"

#include <stdlib.h>

/* A generation is made from what was known when the last but one had come back. So the targets
 * always have work, and nothing that is made depends on how quickly they did it. */
enum { GENERATIONS_IN_FLIGHT = 2, FIRST_GENERATION = 32, LARGEST_GENERATION = 1536, GROWTH = 12 };
/* Shrinking gets one trial for so many mutants, and some more to begin and to end with. */
enum { MUTANTS_A_TRIAL = 8, FIRST_TRIALS = 256, LAST_TRIALS = 2048, LEAST_OVERTIME = 10 };
/* Confirming restarts servers, so pairs wait for one another: this many generations at most. */
enum { LONGEST_WAIT = 16 };
/* A mutant gets this share of the time-out, or so many times what the slowest seed needed. */
enum { IMPATIENCE = 8, MARGIN = 4, LEAST_PATIENCE_MS = 250 };
enum { TICK_MICROSECONDS = 100000 };

typedef struct {
    const run_order *order;
    const search_audience *audience;
    run_record *record;
    archive kept;
    dispatch sender;
    inquiries suspicions;
    breeder mutants;
    watch targets;
    timeline history;

    run_reader reader; /* while seeds are left */
    job *first_open;
    bool is_cut; /* the pass is ending with jobs undone */
    bool has_lost_target, is_exhausted, is_ending;
    double overtime_ends;
    list queue, undone; /* of jobs to send, and of trials' cases that were cut off */
    size_t sent, generations, unreturned[GENERATIONS_IN_FLIGHT], in_flight, confirms_at;
    uint64_t last_tick, searching_since;
    double seconds_before;
} search;

static void set_aside(search *self, size_t index, const char *reason)
{
    run_target *entry = &self->record->targets[index];
    entry->set_aside = record_text(self->record, reason);
    self->has_lost_target = self->is_cut = true;
    char *notice = format_text("%s is set aside: %s", entry->name, reason);
    if (!fleet_fault(self->order->fleet, index))
        self->audience->on_notice(notice);
    free(notice);
}

static void check_targets(search *self)
{
    for (size_t i = 0; i < self->record->target_count; i++)
        if (!self->record->targets[i].set_aside && fleet_fault(self->order->fleet, i))
            set_aside(self, i, "it does not run");
    size_t index;
    char *complaint = self->is_cut || self->is_ending
                          ? NULL
                          : watch_complaint(&self->targets, self->kept.live, &index);
    if (complaint)
        set_aside(self, index, complaint);
    free(complaint);
}

static bool is_out_of_time(const search *self)
{
    return self->record->search.time &&
           self->record->search.milliseconds >= self->record->search.time * 1000;
}

static bool tick(void *context, failure *why)
{
    search *self = context;
    if (self->searching_since)
        self->record->search.milliseconds =
            (size_t)((self->seconds_before + seconds_since(self->searching_since)) * 1000);
    self->is_cut |= !self->is_ending && is_out_of_time(self);
    if (now_microseconds() - self->last_tick < TICK_MICROSECONDS)
        return true;
    self->last_tick = now_microseconds();
    check_targets(self);
    self->audience->on_progress(!self->searching_since ? "running the seeds"
                                : self->is_ending      ? "shrinking"
                                                       : "searching",
                                self->record);
    return timeline_tick(&self->history, &self->kept, false, why);
}

static bool is_over(void *context)
{
    return ((search *)context)->is_cut;
}

static bool has_results(const job *done, target_set wanted)
{
    for (size_t i = 0; i < done->target_count; i++)
        if (wanted & target_bit(i) && done->results[i].kind == OUTCOME_NONE)
            return false;
    return true;
}

/* When a pass is cut, answers are handed back that nothing has checked. */
static bool is_whole(const search *self, const job *done, target_set wanted)
{
    return !self->is_cut && !interrupted() && has_results(done, wanted);
}

static size_t whole_timeout(const search *self)
{
    return self->kept.driver->calls.timeout_ms;
}

static void be_patient_for(search *self, size_t milliseconds)
{
    size_t *patience = &self->record->search.patience_ms;
    *patience = milliseconds > *patience ? milliseconds : *patience;
    *patience = *patience < whole_timeout(self) ? *patience : whole_timeout(self);
}

static bool next_seed(void *context, job **next, failure *why)
{
    search *self = context;
    *next = self->first_open;
    self->first_open = NULL;
    if (!*next && !run_reader_next(&self->reader, next, why))
        return false;
    if (*next) {
        (*next)->wanted &= self->kept.live;
        watch_sending(&self->targets);
    }
    return true;
}

static bool take_seed(void *context, job *done, failure *why)
{
    search *self = context;
    watch_returning(&self->targets);
    /* Results are stored in order, so none is after the first that is missing. */
    if (!is_whole(self, done, self->kept.live)) {
        check_targets(self);
        self->is_cut = true;
        return true;
    }
    for (size_t i = 0; i < done->target_count; i++)
        if (done->results[i].kind == OUTCOME_ANSWERED)
            be_patient_for(self, (size_t)done->results[i].milliseconds * MARGIN);
    deeds found;
    return archive_take(&self->kept, done, &found, why) && tick(self, why);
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

/* Afterwards the archive has all that the folder has, unless the seeds were cut off. */
static bool take_up(search *self, failure *why)
{
    long cases_end = 0;
    bool good =
        recall(self, &cases_end, why) && leads_write_findings(&self->kept, RUN_RUNNING, why);
    be_patient_for(self, whole_timeout(self) / IMPATIENCE);
    be_patient_for(self, LEAST_PATIENCE_MS);
    if (good && self->kept.live && corpus_size(&self->kept.kept) < self->kept.kept.seeds) {
        good = pass_run(
            self->order->fleet, self->order->mode,
            &(source){next_seed, take_seed, .tick = tick, .is_over = is_over, .context = self},
            why);
        cases_end = ftell(self->reader.cases.file);
    }
    job_free(self->first_open);
    self->first_open = NULL;
    run_reader_close(&self->reader);
    return good && (corpus_size(&self->kept.kept) < self->kept.kept.seeds ||
                    archive_continue(&self->kept, cases_end, why));
}

static size_t mutants_left(const search *self)
{
    size_t limit = self->record->search.cases,
           begun = self->record->counts.tried + self->mutants.awaited;
    if (self->is_exhausted || self->is_ending)
        return 0;
    return !limit ? SIZE_MAX : limit > begun ? limit - begun : 0;
}

static bool resend_undone(search *self, failure *why)
{
    bool good = true;
    for (size_t i = 0; good && i < self->undone.count; i++) {
        job *first = self->undone.items[i], *second;
        good = dispatch_job(&self->sender, first->plan->test_case, first->wanted, &second, why);
        if (second) {
            second->tag = first->tag;
            list_add(&self->queue, second);
        } else {
            inquiries_take(&self->suspicions, first->tag, first);
        }
    }
    list_free(&self->undone, job_free);
    return good;
}

static bool make_generation(search *self, failure *why)
{
    run_counts *counts = &self->record->counts;
    self->queue.count = self->sent = 0;
    numbering_end_series(&self->sender.numbers);
    size_t allowance =
        counts->tried / MUTANTS_A_TRIAL + (self->is_ending ? LAST_TRIALS : FIRST_TRIALS);
    bool has_time =
        !self->overtime_ends || seconds_since(self->searching_since) < self->overtime_ends;
    if (!resend_undone(self, why) ||
        !inquiries_advance(&self->suspicions, allowance, has_time, &self->queue, why))
        return false;
    counts->shrinking += self->queue.count;
    size_t count = FIRST_GENERATION + counts->tried / GROWTH, before = self->mutants.awaited;
    count = count < LARGEST_GENERATION ? count : LARGEST_GENERATION;
    count = count < mutants_left(self) ? count : mutants_left(self);
    if (!breeder_make(&self->mutants, count, &self->queue, why))
        return false;
    if (count && self->mutants.awaited == before && !self->in_flight) {
        self->is_exhausted = true;
        self->audience->on_notice("no further case can be made from these seeds");
    }
    if (self->queue.count)
        self->unreturned[self->in_flight++] = self->queue.count;
    self->generations++;
    return true;
}

static bool is_time_to_confirm(const search *self)
{
    return self->suspicions.ready.count && !self->is_ending &&
           self->generations >= self->confirms_at;
}

static bool next_job(void *context, job **next, failure *why)
{
    search *self = context;
    if (self->sent == self->queue.count && self->in_flight < GENERATIONS_IN_FLIGHT &&
        !is_time_to_confirm(self) && !make_generation(self, why))
        return false;
    *next = self->sent < self->queue.count ? self->queue.items[self->sent++] : NULL;
    if (*next)
        watch_sending(&self->targets);
    return true;
}

static bool take_trial(search *self, job *done, bool whole, failure *why)
{
    if (whole || !self->is_cut) {
        inquiries_take(&self->suspicions, done->tag, done);
        return true;
    }
    job *twin = job_new(self->sender.targets, done->plan->test_case, NULL, why);
    if (twin) {
        twin->tag = done->tag;
        twin->wanted = done->wanted;
        list_add(&self->undone, twin);
    }
    return twin != NULL;
}

static bool take_job(void *context, job *done, failure *why)
{
    search *self = context;
    watch_returning(&self->targets);
    if (--self->unreturned[0] == 0) {
        self->unreturned[0] = self->unreturned[1];
        self->in_flight--;
    }
    bool whole = is_whole(self, done, is_breeders(done) ? self->kept.live : done->wanted);
    if (!whole)
        check_targets(self);
    return (is_breeders(done) ? breeder_take(&self->mutants, done, whole, why)
                              : take_trial(self, done, whole, why)) &&
           tick(self, why);
}

/* Ends when there are pairs to confirm, when there is nothing left to do, or when it is cut. */
static bool run_pass(search *self, failure *why)
{
    run_mode mode = self->order->mode;
    mode.hurry_ms = mode.timeout_ms ? 0 : self->record->search.patience_ms;
    self->is_cut = false;
    bool good = pass_run(
        self->order->fleet, mode,
        &(source){next_job, take_job, .tick = tick, .is_over = is_over, .context = self}, why);
    for (; self->sent < self->queue.count; self->sent++) {
        watch_sending(&self->targets);
        good = good && take_job(self, self->queue.items[self->sent], why);
        job_free(self->queue.items[self->sent]);
    }
    return good;
}

static bool confirm(search *self, failure *why)
{
    if (!self->suspicions.ready.count || interrupted())
        return true;
    court bench = {&self->suspicions, self->order->fleet, self->order->mode,
                   self->audience->on_finding, false};
    bool good = confirm_ready_pairs(&bench, why);
    be_patient_for(self, bench.was_hurried ? 2 * self->record->search.patience_ms : 0);
    size_t wait = 2 + self->generations / 8;
    self->confirms_at = self->generations + (wait < LONGEST_WAIT ? wait : LONGEST_WAIT);
    return good && timeline_tick(&self->history, &self->kept, true, why);
}

static void begin_ending(search *self)
{
    size_t overtime = self->record->search.time / 8;
    self->is_ending = true;
    inquiries_wake(&self->suspicions);
    if (self->record->search.time)
        self->overtime_ends = seconds_since(self->searching_since) +
                              (double)(overtime > LEAST_OVERTIME ? overtime : LEAST_OVERTIME);
}

/* Until it is done, or has lost a target. */
static bool run_passes(search *self, failure *why)
{
    if (!self->searching_since)
        self->searching_since = now_microseconds();
    bool good = true, done = false;
    while (good && !done && !interrupted() && !self->has_lost_target) {
        if (!self->is_ending && (is_out_of_time(self) || !mutants_left(self)))
            begin_ending(self);
        good = run_pass(self, why);
        done = self->is_ending && !self->is_cut;
        good = good && (self->has_lost_target || confirm(self, why));
    }
    return good;
}

static void forget(search *self)
{
    list_free(&self->undone, job_free);
    list_free(&self->queue, NULL);
    self->sent = self->in_flight = 0;
    breeder_free(&self->mutants);
    inquiries_free(&self->suspicions);
    archive_close(&self->kept);
    self->targets = (watch){.fleet = self->order->fleet};
}

/* Behaviours are tuples of the live targets' answers, so all is read again when one goes. */
static bool search_folder(search *self, failure *why)
{
    check_targets(self);
    do {
        forget(self);
        self->has_lost_target = self->is_cut = false;
        if (!take_up(self, why) || (self->kept.cases && self->kept.live && !run_passes(self, why)))
            return false;
    } while (self->has_lost_target && !interrupted());
    conduct_note_targets(self->order);
    record_timing(self->record, "cases", (double)self->record->search.milliseconds / 1000);
    return timeline_tick(&self->history, &self->kept, true, why) &&
           leads_write_findings(&self->kept, interrupted() ? RUN_INTERRUPTED : RUN_COMPLETE, why);
}

bool search_run(const run_order *order, const json_t *tokens, const search_audience *audience,
                failure *why)
{
    run_record *record = &order->run->record;
    search self = {order, audience, record, .sender.as_written = order->mode.isolate,
                   .seconds_before = (double)record->search.milliseconds / 1000};
    self.suspicions = (inquiries){.archive = &self.kept, .sender = &self.sender};
    self.mutants =
        (breeder){&self.kept, &self.sender, &self.suspicions, &self.targets,
                  .maker = {.tokens = tokens,
                            .chance = {scramble(record->search.seed) + record->counts.tried}}};
    self.targets.fleet = order->fleet;
    /* A target that did not start gets another chance, as long as it has missed nothing. */
    for (size_t i = 0; !record->counts.results && i < record->target_count; i++)
        record->targets[i].set_aside = NULL;
    record->status = RUN_RUNNING;
    audience->on_progress("starting servers", record);
    bool good = conduct_controls(order, why) && search_folder(&self, why);
    forget(&self);
    numbering_free(&self.sender.numbers);
    return good;
}
