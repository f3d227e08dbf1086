#include "explore/search.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "engine/pass.h"
#include "explore/leads.h"
#include "explore/state.h"
#include "explore/verdicts.h"

#include <stdlib.h>

enum { LEAST_GENERATION = 32, URGENT_SHARE = 4 };
/* The cases in flight are most of a search's memory. More are worth it only to spare starts. */
enum { USUAL_GENERATION = 1024 };
/* A generation's cases take this share of the time so far, within bounds. With its waits, it may
 * take MOST_SECONDS. */
enum { SHARE_OF_TIME = 16, LEAST_SENDING_MS = 1000, MOST_SENDING_MS = 6000, MOST_SECONDS = 12 };
/* Shrinking gets one trial for so many mutants, and some more to begin and to end with. */
enum { MUTANTS_A_TRIAL = 16, FIRST_TRIALS = 256, LAST_TRIALS = 1024, LEAST_OVERTIME = 10 };
/* Confirming restarts servers, so pairs wait for one another: this many generations at most. */
enum { LONGEST_WAIT = 16 };
/* A server may also have been restarted unseen. */
enum { PRIMING_INTERVAL = 16 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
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

/* Each generation may start servers, and ends with a wait for its slowest case, so they grow. A
 * step of shrinking takes two, so they are smaller while a finding is due. Only a search that is
 * not to be repeated goes by the clock. */
static size_t generation_size(const search *self, bool starts_servers)
{
    const run_record *record = self->record;
    size_t share = inquiries_are_urgent(&self->suspicions) ? URGENT_SHARE : 1;
    size_t size = smaller(record->counts.tried, CASES_IN_A_SERIES) / share;
    size_t sending_ms =
        smaller(LEAST_SENDING_MS + record->search.milliseconds / SHARE_OF_TIME, MOST_SENDING_MS);
    if (!record->search.cases)
        size = smaller(sending_ms * watch_pace(&self->targets, self->kept.live) / 1000 / share,
                       MOST_SECONDS * record_search_rate(record));
    size_t taken = self->queue.count + self->mutants.again.count;
    size_t most = starts_servers ? CASES_IN_A_SERIES : USUAL_GENERATION;
    size = smaller(size, most - smaller(taken, most));
    return smaller(size > LEAST_GENERATION ? size : LEAST_GENERATION, mutants_left(self));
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
    bool starts_servers = self->mutants.makes_set_ups;
    if (mutants_left(self) && self->generations >= self->primes_at && !self->order->mode.isolate) {
        self->primes_at = self->generations + PRIMING_INTERVAL;
        if (!breeder_prime(&self->mutants, &self->queue, why))
            return false;
    }
    size_t count = generation_size(self, starts_servers), before = self->mutants.awaited;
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
        watch_sending(&self->targets, (*next)->wanted == self->kept.live ? 0 : (*next)->wanted);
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
    if (--self->unreturned[0] == 0) {
        self->unreturned[0] = self->unreturned[1];
        self->in_flight--;
    }
    if (!done->tag)
        return true;
    bool whole = search_is_whole(self, done, is_breeders(done) ? self->kept.live : done->wanted);
    if (!whole)
        search_check_targets(self);
    return (is_breeders(done) ? breeder_take(&self->mutants, done, whole, why)
                              : take_trial(self, done, whole, why)) &&
           search_tick(self, why);
}

/* Ends when there are pairs to confirm, when there is nothing left to do, or when it is cut. */
static bool run_pass(search *self, failure *why)
{
    run_mode mode = self->order->mode;
    mode.hurry_ms = mode.timeout_ms ? 0 : self->record->search.patience_ms;
    self->is_cut = false;
    self->primes_at = 0;
    bool good = pass_run(self->order->fleet, mode,
                         &(source){next_job, take_job, .tick = search_tick,
                                   .is_over = search_is_over, .context = self},
                         why);
    for (; self->sent < self->queue.count; self->sent++) {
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
    search_be_patient(self, bench.was_hurried ? 2 * self->record->search.patience_ms : 0);
    watch_skip(&self->targets);
    size_t wait = 2 + self->generations / 8;
    self->confirms_at = self->generations + (wait < LONGEST_WAIT ? wait : LONGEST_WAIT);
    return good && timeline_tick(&self->history, &self->kept, true, why);
}

static void begin_ending(search *self)
{
    size_t overtime = self->record->search.time / 8;
    self->is_ending = true;
    docket_wake(&self->suspicions.waiting);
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
        if (!self->is_ending && (search_is_out_of_time(self) || !mutants_left(self)))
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
    watch_skip(&self->targets);
}

/* Behaviours are tuples of the live targets' answers, so all is read again when one goes. */
static bool search_folder(search *self, failure *why)
{
    search_check_targets(self);
    do {
        forget(self);
        self->has_lost_target = self->is_cut = false;
        if (!search_take_up(self, why) ||
            (self->kept.cases && self->kept.live && !run_passes(self, why)))
            return false;
    } while (self->has_lost_target && !interrupted());
    conduct_note_targets(self->order);
    record_timing(self->record, "cases", (double)self->record->search.milliseconds / 1000);
    return timeline_tick(&self->history, &self->kept, true, why) &&
           leads_write_findings(&self->kept, interrupted() ? RUN_INTERRUPTED : RUN_COMPLETE, why);
}

static void tell_what_is_left(search *self)
{
    size_t count = docket_give_up(&self->suspicions.waiting);
    char *notice = format_text("suspected mistakes that there was no time to shrink: %zu; "
                               "--resume with --time goes on",
                               count);
    if (count && !interrupted())
        self->audience->on_notice(notice);
    free(notice);
}

bool search_run(const run_order *order, const json_t *tokens, const search_audience *audience,
                failure *why)
{
    run_record *record = &order->run->record;
    search self = {order, audience, record, .sender.as_written = order->mode.isolate,
                   .seconds_before = (double)record->search.milliseconds / 1000};
    self.suspicions = (inquiries){&self.kept, &self.sender, .waiting.archive = &self.kept};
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
    if (good)
        tell_what_is_left(&self);
    forget(&self);
    numbering_free(&self.sender.numbers);
    return good;
}
