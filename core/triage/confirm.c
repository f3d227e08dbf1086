#include "triage/confirm.h"

#include "base/interrupt.h"
#include "case/test_case.h"
#include "engine/pass.h"

#include <stdlib.h>

/* Each time that a finding's cases fail to repeat, more of them are tried at once. */
enum { GROWTH = 4, TRANSCRIPT_SIZE = 16 << 10 };

/* A case that is run again, for one finding or several. */
typedef struct {
    char *id;
    run_place place;
    target_set asked, to_ask;
    bool changed; /* from what the run folder has */
    size_t target_count;
    result results[]; /* from its first sending on, unless nothing has changed */
} retrial;

typedef struct {
    ledger *book;
    fleet *fleet;
    run_reader reader;
    list retrials;
    json_t *retrial_index; /* by case id */
    list waiting;
    size_t sent;
    size_t *tried; /* for each finding, how many of its candidates */
    size_t width;  /* how many more each may try next */
    bool any_changed;
} confirming;

static retrial *retrial_of(const confirming *self, const char *id)
{
    json_int_t index = json_integer_at(self->retrial_index, id, -1);
    return index >= 0 && (size_t)index < self->retrials.count ? self->retrials.items[index] : NULL;
}

static void forget_results(retrial *again)
{
    for (size_t i = 0; i < again->target_count; i++)
        result_free(&again->results[i]);
}

static void retrial_free(void *done)
{
    forget_results(done);
    free(((retrial *)done)->id);
    free(done);
}

static void ask(confirming *self, retrial *again, target_set targets)
{
    targets &= ~again->asked;
    if (targets && !again->to_ask)
        list_add(&self->waiting, again);
    again->to_ask |= targets;
}

static void try_candidate(confirming *self, const candidate *next)
{
    retrial *again = retrial_of(self, next->id);
    if (!again) {
        size_t targets = self->book->targets.count;
        again = allocate(sizeof *again + targets * sizeof(result));
        *again =
            (retrial){.id = copy_text(next->id), .place = next->place, .target_count = targets};
        json_object_set_new(self->retrial_index, next->id,
                            json_integer((json_int_t)self->retrials.count));
        list_add(&self->retrials, again);
    }
    /* A rewritten case needs a server of its own now, so only its deviants are asked, and one
     * target whose exchange a report can set beside theirs. */
    ask(self, again, next->rewritten ? next->charge.deviants | next->witness : next->compared);
}

static void copy_results(result *to, const result *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        result_free(&to[i]);
        to[i] = result_copy(&from[i]);
    }
}

static bool next_retrial(void *context, job **out, failure *why)
{
    confirming *self = context;
    *out = NULL;
    if (self->sent == self->waiting.count)
        return true;
    retrial *again = self->waiting.items[self->sent++];
    if (!run_reader_at(&self->reader, again->place, out, why))
        return false;
    if (again->changed)
        copy_results((*out)->results, again->results, again->target_count);
    else
        copy_results(again->results, (*out)->results, again->target_count);
    (*out)->wanted = again->to_ask;
    (*out)->tag = again;
    return true;
}

static target_set failed_targets(const confirming *self)
{
    target_set failed = 0;
    for (size_t i = 0; i < self->fleet->count; i++)
        failed |= fleet_fault(self->fleet, i) ? target_bit(i) : 0;
    return failed;
}

static void keep_transcripts(const confirming *self, const retrial *again, const job *done)
{
    json_t *transcripts = json_object_at(self->book->transcripts, again->id);
    for (size_t i = 0; i < done->target_count; i++) {
        json_t *transcript = json_object_get(done->results[i].recording, "transcript");
        if (again->to_ask & target_bit(i))
            json_object_set_new(transcripts, self->book->targets.names[i],
                                transcript ? json_incref(transcript) : json_array());
    }
}

/* What the case still shows has repeated, if all its deviants were asked. A bystander that turned
 * flaky can shift the blame to one that was not. */
static void confirm_charges(confirming *self, retrial *again, const job *done, bool changed)
{
    ledger *book = self->book;
    list charges = {0};
    ledger_charges(book, done, &charges);
    target_set repeated = again->asked & ~failed_targets(self);
    for (size_t i = 0; i < charges.count; i++) {
        const charge *made = charges.items[i];
        char id[FINDING_ID_SIZE];
        make_id(id, &book->targets, made->cause, made->deviants);
        if (!(made->deviants & ~repeated))
            json_object_set_new(json_object_at(book->confirmed, again->id), id,
                                json_integer(made->rank));
        else if (changed)
            ask(self, again, made->deviants);
    }
    list_free(&charges, charge_free);
}

static bool take_retrial(void *context, job *done, failure *why)
{
    (void)why;
    confirming *self = context;
    retrial *again = done->tag;
    /* Its earlier results are still in place, and would pass for repeated ones. */
    if (interrupted())
        return true;
    bool changed = false;
    for (size_t i = 0; i < done->target_count; i++)
        changed |= !results_agree(&done->results[i], &again->results[i]);
    for (size_t i = 0; changed && i < done->target_count; i++)
        if (!results_agree(&done->results[i], &again->results[i]))
            copy_results(&again->results[i], &done->results[i], 1);
    again->changed |= changed;
    self->any_changed |= changed;
    if (!again->changed)
        forget_results(again);
    keep_transcripts(self, again, done);
    again->asked |= again->to_ask;
    again->to_ask = 0;
    confirm_charges(self, again, done, changed);
    return true;
}

/* No case that is left could lead the finding better than one that has repeated. */
static bool is_settled(const confirming *self, const finding *found, size_t tried)
{
    if (tried == found->candidates.count ||
        (finding_lead(found)->charge.deviants & failed_targets(self)))
        return true;
    const candidate *next = found->candidates.items[tried];
    for (size_t i = 0; i < tried; i++) {
        const candidate *earlier = found->candidates.items[i];
        const json_t *repeated = json_object_get(self->book->confirmed, earlier->id);
        if (json_integer_at(repeated, found->id, -1) >= next->charge.rank)
            return true;
    }
    return false;
}

static bool try_next_candidates(void *context, bool *more, failure *why)
{
    (void)why;
    confirming *self = context;
    const list *findings = &self->book->findings.all;
    for (size_t i = 0; i < findings->count; i++) {
        const finding *found = findings->items[i];
        size_t *tried = &self->tried[i], end = *tried + self->width;
        if (is_settled(self, found, *tried))
            continue;
        *more = true;
        while (*tried < end && *tried < found->candidates.count)
            try_candidate(self, found->candidates.items[(*tried)++]);
    }
    self->width *= GROWTH;
    return true;
}

static void apply_changes(const confirming *self, job *recorded)
{
    char *id = case_id(recorded->plan->test_case);
    const retrial *again = retrial_of(self, id);
    free(id);
    if (again && again->changed)
        copy_results(recorded->results, again->results, again->target_count);
}

static bool rewrite_run(const confirming *self, bool as_written, failure *why)
{
    ledger *book = self->book;
    run_reader reader = {0};
    numbering numbers = {0};
    job *next = NULL;
    bool good = ledger_restart(book, why) &&
                (book->results = run_replacement_open(book->run, RUN_RESULTS, why)) &&
                run_reader_open(&reader, book->run, &book->targets, why);
    reader.numbers = as_written ? NULL : &numbers;
    while (good && (good = run_reader_next(&reader, &next, why)) && next) {
        apply_changes(self, next);
        good = ledger_add(book, next, why);
        job_free(next);
    }
    run_reader_close(&reader);
    numbering_free(&numbers);
    return good && run_replacement_keep(book->run, RUN_RESULTS, book->results, why);
}

bool confirm_findings(ledger *book, fleet *targets, run_mode mode, failure *why)
{
    if (!book->findings.all.count)
        return true;
    mode.confirm = true;
    mode.record_size = TRANSCRIPT_SIZE;
    confirming self = {.book = book,
                       .fleet = targets,
                       .retrial_index = json_object(),
                       .tried = allocate(book->findings.all.count * sizeof(size_t)),
                       .width = 1};
    source retrials = {next_retrial, take_retrial, try_next_candidates, .context = &self};
    bool good = ledger_flush(book, why) &&
                run_reader_open(&self.reader, book->run, &book->targets, why) &&
                pass_run(targets, mode, &retrials, why) &&
                (!self.any_changed || rewrite_run(&self, mode.isolate, why));
    findings_mark_confirmed(&book->findings);
    run_reader_close(&self.reader);
    list_free(&self.retrials, retrial_free);
    list_free(&self.waiting, NULL);
    json_decref(self.retrial_index);
    free(self.tried);
    return good;
}
