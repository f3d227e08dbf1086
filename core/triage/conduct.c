#include "triage/conduct.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "engine/pass.h"
#include "triage/chains.h"
#include "triage/confirm.h"
#include "triage/controls.h"
#include "triage/limits.h"

#include <stdlib.h>
#include <string.h>

enum { TICK_MICROSECONDS = 100000 };

typedef struct {
    const run_order *order;
    ledger book;
    run_reader reader;
    stretches uneventful;
    numbering numbers; /* of a run that is resumed */
    job *first_open;   /* read while resuming, and not yet run */
    json_t *limit_cases;
    uint64_t last_tick, phase_start;
} state;

static void show(const state *self, const char *phase)
{
    self->order->on_progress(phase, &self->order->run->record.counts);
}

static void end_phase(state *self, const char *timing)
{
    record_timing(&self->order->run->record, timing, seconds_since(self->phase_start));
    self->phase_start = now_microseconds();
}

void conduct_note_targets(const run_order *order)
{
    run_record *record = &order->run->record;
    for (size_t i = 0; i < record->target_count; i++) {
        const fleet_member *member = &order->fleet->members[i];
        const failure *fault = fleet_fault(order->fleet, i);
        record->targets[i].version = record_text(record, member->version);
        record->targets[i].image = record_text(record, member->image);
        record->targets[i].error = fault ? record_text(record, fault->message) : NULL;
    }
}

/* Results of two builds of one target must not be mixed in a run. */
static bool check_same_images(const run_order *order, failure *why)
{
    for (size_t i = 0; i < order->run->record.target_count; i++) {
        const run_target *before = &order->run->record.targets[i];
        const char *now = order->fleet->members[i].image;
        if (now && before->image && !before->error && strcmp(now, before->image) != 0)
            return bad_input(why, "the image of %s has changed since %s was begun; start a new run",
                             before->name, order->run->path);
    }
    return true;
}

bool conduct_controls(const run_order *order, failure *why)
{
    roster targets = record_roster(&order->run->record, order->drivers);
    list jobs = {0};
    buffer lines = {0};
    bool good = check_same_images(order, why) &&
                controls_run(order->fleet, &targets, order->mode, &jobs, why) &&
                features_run(order->fleet, &targets, order->mode, &jobs, why);
    for (size_t i = 0; i < jobs.count; i++)
        job_add_lines(&lines, &targets, jobs.items[i]);
    if (good && interrupted()) {
        char *command = run_resume_command(order->run);
        failure_set(why, STATUS_INTERRUPTED, "stopped before the cases began. Go on with: %s",
                    command);
        free(command);
        good = false;
    }
    good = good && run_file_write(order->run, RUN_CONTROLS, &lines, why);
    buffer_free(&lines);
    list_free(&jobs, job_free);
    conduct_note_targets(order);
    return good && run_folder_save(order->run, why);
}

static bool is_whole(const state *self, const job *recorded)
{
    target_set open = targets_unsettled(recorded);
    for (size_t i = 0; i < recorded->target_count; i++)
        if (open & target_bit(i) && !fleet_fault(self->order->fleet, i))
            return false;
    return true;
}

static bool add_job(state *self, job *done, failure *why)
{
    if (json_object_get(done->plan->test_case, "limit_search"))
        json_array_append(self->limit_cases, done->plan->test_case);
    return ledger_add(&self->book, done, why);
}

static bool open_cases(state *self, failure *why)
{
    run_reader *reader = &self->reader;
    intake *fresh = self->order->fresh;
    if (!run_reader_open(reader, self->book.run, &self->book.targets, why))
        return false;
    if (!self->order->mode.isolate)
        reader->numbers = fresh ? &fresh->numbers : &self->numbers;
    reader->prepared = fresh ? &fresh->plans : NULL;
    reader->checked = fresh != NULL;
    return true;
}

/* Counts the cases that are done, and cuts results.jsonl off after them. */
static bool take_up(state *self, failure *why)
{
    ledger *book = &self->book;
    long kept_size = 0;
    job *next = NULL;
    bool good = open_cases(self, why);
    stretches_open(&self->uneventful);
    while (good && (good = stretches_pass(&self->uneventful, &self->reader, why))) {
        kept_size = self->reader.results_used;
        if (!(good = run_reader_next(&self->reader, &next, why)) || !next || !is_whole(self, next))
            break;
        good = add_job(self, next, why);
        job_free(next);
        next = NULL;
    }
    self->first_open = next;
    book->uneventful = &self->uneventful;
    return good && ledger_continue(book, &self->reader, next, kept_size, why);
}

static bool next_job(void *context, job **next, failure *why)
{
    state *self = context;
    *next = self->first_open;
    self->first_open = NULL;
    return *next || run_reader_next(&self->reader, next, why);
}

static bool tick(void *context, failure *why)
{
    state *self = context;
    if (now_microseconds() - self->last_tick < TICK_MICROSECONDS)
        return true;
    self->last_tick = now_microseconds();
    show(self, "running");
    return ledger_flush(&self->book, why);
}

static bool job_done(void *context, job *done, failure *why)
{
    return add_job(context, done, why) && tick(context, why);
}

static bool run_phases(state *self, failure *why)
{
    const run_order *order = self->order;
    show(self, "starting servers");
    if (!conduct_controls(order, why) || !ledger_open(&self->book, why) || !take_up(self, why))
        return false;
    end_phase(self, "controls");
    if (!pass_run(order->fleet, order->mode,
                  &(source){next_job, job_done, .tick = tick, .context = self}, why) ||
        !ledger_flush(&self->book, why))
        return false;
    self->book.uneventful = NULL;
    end_phase(self, "cases");
    show(self, "confirming");
    if (!interrupted() && !confirm_findings(&self->book, order->fleet, order->mode, why))
        return false;
    end_phase(self, "confirming");
    if (json_array_size(self->limit_cases) && !interrupted()) {
        show(self, "searching for limits");
        if (!limits_search(order->run, order->fleet, &self->book.targets, order->mode,
                           self->limit_cases, why))
            return false;
        end_phase(self, "limits");
    }
    if (has_chains(order->fleet) && !interrupted()) {
        show(self, "sending on what the proxies passed");
        if (!chains_search(&self->book, order->fleet, order->images, order->mode, why))
            return false;
        end_phase(self, "chains");
    }
    conduct_note_targets(order);
    return ledger_write_findings(&self->book, !interrupted(), why);
}

bool conduct_run(const run_order *order, failure *why)
{
    state self = {
        .order = order,
        .book = {.run = order->run, .targets = record_roster(&order->run->record, order->drivers)},
        .uneventful = {.run = order->run},
        .limit_cases = json_array(),
        .phase_start = now_microseconds()};
    order->run->record.status = RUN_RUNNING;
    bool good = run_phases(&self, why);
    stretches_close(&self.uneventful, good && !interrupted());
    job_free(self.first_open);
    numbering_free(&self.numbers);
    json_decref(self.limit_cases);
    run_reader_close(&self.reader);
    ledger_free(&self.book);
    return good;
}
