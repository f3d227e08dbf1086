#include "cli/launch.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/meanings.h"
#include "cli/shard.h"
#include "report/progress.h"
#include "run/checks.h"

#include <stdlib.h>
#include <string.h>

/* A further container of a target pays for its start only with this many cases to run. */
enum { CASES_PER_COPY = 20000, ISOLATED_CASES_PER_COPY = 50, MOST_COPIES = 8 };

static void record_texts(run_record *record, const list *texts, list *recorded)
{
    for (size_t i = 0; i < texts->count; i++)
        list_add(recorded, record_text(record, texts->items[i]));
}

static void fill_record(launch *self)
{
    run_record *record = &self->run.record;
    record->options = (run_options){.jobs = self->jobs,
                                    .isolate = self->mode.isolate,
                                    .raw = self->chosen.cases.raw,
                                    .repeat = self->mode.repeat,
                                    .timeout_ms = self->mode.timeout_ms,
                                    .shard = self->shard,
                                    .shard_count = self->shard_count};
    record->search = self->search;
    record_texts(record, &self->chosen.suites, &record->options.suites);
    record_texts(record, &self->chosen.cases.wanted.patterns, &record->options.cases);
    record_texts(record, &self->chosen.cases.wanted.sections, &record->options.sections);
    catalog_record_paths(&self->chosen.known, record);
    for (size_t i = 0; i < self->chosen.targets.count; i++)
        record_add_target(record, self->chosen.targets.items[i]);
    char started[32];
    struct tm utc;
    strftime(started, sizeof started, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    record->started = record_text(record, started);
    record->suite_digest = record_text(record, self->chosen.cases.suite_digest.text);
    if (self->chosen.cases.shard_count > 1)
        record->shard_digest = record_text(record, self->chosen.cases.shard_digest.text);
    record->counts.cases = self->chosen.cases.count;
    record->counts.seeds = self->search.is_on ? record->counts.cases : 0;
}

static bool store_cases(launch *self, failure *why)
{
    FILE *stored = run_file_create(&self->run, RUN_CASES, why);
    if (!stored)
        return false;
    char piece[65536];
    rewind(self->chosen.cases.cases);
    for (size_t size; (size = fread(piece, 1, sizeof piece, self->chosen.cases.cases)) > 0;)
        fwrite(piece, 1, size, stored);
    bool written = (!ferror(self->chosen.cases.cases) ||
                    setup_failed(why, "cannot read the cases back from %s", scratch_folder())) &&
                   file_flush(stored, self->run.path, why);
    fclose(stored);
    fclose(self->chosen.cases.cases);
    self->chosen.cases.cases = NULL;
    return written;
}

static bool read_suites(launch *self, failure *why)
{
    intake *cases = &self->chosen.cases;
    cases->as_written = self->mode.isolate;
    /* Each shard of a search has all the seeds. */
    cases->shard = self->search.is_on ? 1 : self->shard;
    cases->shard_count = self->search.is_on ? 1 : self->shard_count;
    return choose_cases(&self->chosen, why);
}

static bool check_search(const launch *self, failure *why)
{
    const list *targets = &self->chosen.targets;
    if (self->search.is_on && self->chosen.cases.drivers_used.count > 1)
        return bad_input(why, "the cases are for several drivers; search one driver's at a time");
    for (size_t i = 0; self->search.is_on && !self->search.allow_address && i < targets->count; i++)
        if (((const target *)targets->items[i])->kind == TARGET_ADDRESS)
            return bad_input(
                why,
                "%s is a server that is already running. A search sends it many "
                "malformed cases, and cannot restart it; give --allow-address if it is "
                "yours and may break",
                ((const target *)targets->items[i])->name);
    return true;
}

static bool begin_new(launch *self, failure *why)
{
    if (!self->chosen.suites.count && self->chosen.cases.raw)
        return bad_input(why, "--raw needs the files that hold the cases");
    if (!self->chosen.suites.count && self->chosen.cases.default_driver)
        list_add(&self->chosen.suites, self->chosen.cases.default_driver);
    if (!self->chosen.suites.count)
        return bad_input(why, "name a suite: a file, a folder, or a bundled one such as those of "
                              "`cornercase drivers`");
    const char *baseline = self->reporting.baseline;
    if ((baseline && !meanings_baseline_edition(baseline, &self->chosen.known.edition, why)) ||
        !catalog_load(&self->chosen.known, NULL, why) ||
        !choose_named_targets(&self->chosen, why) || !read_suites(self, why) ||
        !match_targets_to_cases(&self->chosen, why) || !check_search(self, why) ||
        !run_folder_create(&self->run, self->out, self->resume, why))
        return false;
    fill_record(self);
    return store_cases(self, why) && run_folder_save(&self->run, why);
}

static bool same_texts(const list *a, const list *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = strcmp(a->items[i], b->items[i]) == 0;
    return same;
}

/* False if the command line chooses other cases. */
static bool take_recorded_selection(selection *wanted, const run_options *options)
{
    if (selection_is_partial(wanted))
        return same_texts(&wanted->patterns, &options->cases) &&
               same_texts(&wanted->sections, &options->sections);
    for (size_t i = 0; i < options->cases.count; i++)
        list_add(&wanted->patterns, options->cases.items[i]);
    for (size_t i = 0; i < options->sections.count; i++)
        list_add(&wanted->sections, options->sections.items[i]);
    return true;
}

/* The record decides; what the command line repeats must agree with it. */
static bool take_recorded_options(launch *self, failure *why)
{
    const run_options *options = &self->run.record.options;
    run_mode recorded = {
        .isolate = options->isolate, .repeat = options->repeat, .timeout_ms = options->timeout_ms};
    roster names = record_roster(&self->run.record, NULL);
    bool same = (!self->mode.isolate || recorded.isolate) &&
                (!self->chosen.cases.raw || options->raw) &&
                take_recorded_selection(&self->chosen.cases.wanted, options) &&
                (self->mode.repeat == 1 || self->mode.repeat == recorded.repeat) &&
                (!self->mode.timeout_ms || self->mode.timeout_ms == recorded.timeout_ms) &&
                (!self->chosen.targets.count || self->chosen.targets.count == names.count) &&
                (!self->shard_text ||
                 (self->shard == options->shard && self->shard_count == options->shard_count));
    for (size_t i = 0; i < self->chosen.targets.count; i++)
        same &= roster_index(&names, ((target *)self->chosen.targets.items[i])->name) < names.count;
    if (!same)
        return bad_input(why, "%s was begun with other targets or options; see its run.json",
                         self->out);
    self->mode = recorded;
    self->chosen.cases.raw = options->raw;
    self->shard = options->shard;
    self->shard_count = options->shard_count;
    self->chosen.targets.count = 0;
    for (size_t i = 0; i < names.count; i++)
        if (!catalog_choose(&self->chosen.known, names.names[i], &self->chosen.targets, why))
            return false;
    return self->chosen.targets.count == names.count ||
           bad_input(why, "%s: its targets have changed", self->out);
}

static bool check_same_suite(launch *self, failure *why)
{
    run_record *record = &self->run.record;
    const intake *read = &self->chosen.cases;
    if (!read_suites(self, why))
        return false;
    if (!texts_equal(read->suite_digest.text, record->suite_digest))
        return bad_input(why,
                         "%s was begun with other cases; leave the suite out to go on with those",
                         self->out);
    /* The first release did not record it. */
    if (read->shard_count > 1)
        record->shard_digest = record_text(record, read->shard_digest.text);
    return true;
}

static bool check_same_command(launch *self, failure *why)
{
    const run_search *recorded = &self->run.record.search;
    self->search.allow_address |= recorded->allow_address && run_was_made_here(&self->run);
    if (recorded->is_on == self->search.is_on)
        return true;
    char *command = run_resume_command(&self->run);
    failure_set(why, STATUS_BAD_INPUT, "%s was begun by another command. Go on with: %s", self->out,
                command);
    free(command);
    return false;
}

static bool take_up_old(launch *self, failure *why)
{
    if (!run_folder_open(&self->run, self->out, why) || !run_folder_lock(&self->run, why) ||
        !check_same_command(self, why) || !catalog_load(&self->chosen.known, &self->run, why) ||
        !choose_named_targets(&self->chosen, why) || !take_recorded_options(self, why) ||
        (self->chosen.suites.count && !check_same_suite(self, why)) || !check_search(self, why))
        return false;
    catalog_keep_images(&self->chosen.known, &self->run.record);
    return run_check_cases(&self->run, record_cases_digest(&self->run.record), why);
}

bool launch_prepare(launch *self, failure *why)
{
    if (!reporting_check(&self->reporting, why) ||
        (self->shard_text && !shard_parse(self->shard_text, &self->shard, &self->shard_count, why)))
        return false;
    if (self->resume && !self->out)
        return bad_input(why, "--resume needs the run's folder, as --out");
    self->is_new = !self->resume || (!is_run_folder(self->out) && self->chosen.suites.count);
    bool prepared = self->is_new ? begin_new(self, why) : take_up_old(self, why);
    progress_clear();
    return prepared;
}

static size_t copies_worth_starting(const launch *self)
{
    size_t cases = self->run.record.counts.cases;
    size_t useful = cases / (self->mode.isolate ? ISOLATED_CASES_PER_COPY : CASES_PER_COPY);
    /* A search has two batches in flight. */
    useful = self->search.is_on ? 2 : useful;
    /* A busy target takes about two processors: the server's, and its driver's. */
    size_t copies = self->jobs / (2 * self->chosen.targets.count + !self->chosen.targets.count);
    copies = copies < useful ? copies : useful;
    return copies < 1 ? 1 : copies < MOST_COPIES ? copies : MOST_COPIES;
}

static bool execute(launch *self, conductor *conduct, void *context, failure *why)
{
    run_record *record = &self->run.record;
    record_timing(record, "validation", seconds_since(self->start));
    catch_interrupts();
    progress_show("starting containers");
    uint64_t opening = now_microseconds();
    fleet *targets = self->fleet =
        fleet_open(&self->chosen.targets, &self->chosen.known.drivers, self->jobs,
                   copies_worth_starting(self), &self->chosen.known.images, why);
    record_timing(record, "containers", seconds_since(opening));
    bool ran =
        targets && conduct(&(run_order){&self->run, &self->chosen.known.drivers, targets,
                                        &self->chosen.known.images, self->mode,
                                        self->is_new ? &self->chosen.cases : NULL, progress_of_run},
                           context, why);
    if (targets && !ran && why->status == STATUS_SETUP)
        failure_prefix(why, "the run stopped, and can go on with --resume: ");
    fleet_dismiss(targets);
    record_timing(record, "total", seconds_since(self->start));
    return ran;
}

/* The record is saved last, so that its `usage` includes the reports. */
static int report(launch *self)
{
    int status = report_run(&self->run, &self->reporting);
    record_usage(&self->run.record);
    failure why;
    return run_folder_save(&self->run, &why) ? status : failure_report(&why);
}

int launch_execute(launch *self, conductor *conduct, void *context)
{
    failure why;
    bool ran = execute(self, conduct, context, &why);
    progress_clear();
    return ran ? report(self) : failure_report(&why);
}

void launch_init(launch *self)
{
    *self = (launch){.jobs = processor_count(),
                     .mode.repeat = 1,
                     .reporting.findings_shown = DEFAULT_FINDINGS_SHOWN,
                     .reporting.drivers = &self->chosen.known.drivers,
                     .chosen.cases = {.shard = 1, .shard_count = 1},
                     .start = now_microseconds(),
                     .shard = 1,
                     .shard_count = 1};
}

void launch_free(launch *self)
{
    fleet_close(self->fleet);
    choice_free(&self->chosen);
    run_folder_close(&self->run);
}
