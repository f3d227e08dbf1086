#include "triage/chains.h"

#include "base/digest.h"
#include "base/interrupt.h"
#include "case/expect.h"
#include "engine/pass.h"
#include "triage/compare.h"
#include "triage/real_pairs.h"
#include "triage/suspicions.h"

#include <stdlib.h>
#include <string.h>

/* A stream that has dropped out of this many places is merely sent twice. */
enum { REMEMBERED_STREAMS = 1 << 18, TRANSCRIPT_SIZE = 16 << 10 };

typedef struct {
    ledger *book;
    fleet *fleet;
    numbering numbers;
    bool as_written;
    run_reader reader;
    list waiting; /* jobs, each tagged with its handover, of the case that was read last */
    size_t given;
    uint64_t *seen;
    chain_tally pairs[MAX_TARGETS][MAX_TARGETS]; /* by proxy, then origin */
    suspicion_set suspicions;
} searching;

static bool is_proxy(const fleet *targets, size_t index)
{
    return target_role(targets->members[index].target, "upstream") != NULL;
}

static target_set origins_for(fleet *targets, size_t proxy)
{
    target_set origins = 0;
    for (size_t i = 0; is_proxy(targets, proxy) && i < targets->count; i++)
        if (strcmp(targets->members[i].driver->calls.name,
                   follow_on_driver(targets->members[proxy].driver)) == 0 &&
            !is_proxy(targets, i) && !fleet_fault(targets, i) && !fleet_fault(targets, proxy))
            origins |= target_bit(i);
    return origins;
}

bool has_chains(fleet *targets)
{
    for (size_t i = 0; i < targets->count; i++)
        if (origins_for(targets, i))
            return true;
    return false;
}

static bool is_new(searching *self, size_t proxy, const json_t *follow_on)
{
    buffer text = {0};
    buffer_format(&text, "%zu ", proxy);
    json_add(&text, follow_on);
    uint64_t mark;
    memcpy(&mark, digest_of(text.data, text.size).bytes, sizeof mark);
    buffer_free(&text);
    uint64_t *place = &self->seen[mark % REMEMBERED_STREAMS];
    bool known = *place == mark;
    *place = mark;
    return !known;
}

/* A proxy may also have broken rules that left no trace in what it passed on. */
static json_t *rule_named(const driver *owner, const json_t *answer, const json_t *does)
{
    const json_t *rules =
        broken_rules(owner->observation_schema, json_object_get(answer, "observation"));
    for (size_t i = 0; i < json_array_size(rules); i++)
        if (json_equal(json_object_get(json_array_get(rules, i), "does"), does))
            return json_array_get(rules, i);
    return NULL;
}

static bool queue_follow_on(searching *self, const job *sent, size_t proxy, json_t *follow_on,
                            failure *why)
{
    if (!is_new(self, proxy, follow_on))
        return true;
    json_t *test_case = sent->plan->test_case;
    json_t *fault = json_incref(json_object_get(follow_on, "fault"));
    json_object_del(follow_on, "fault");
    json_object_update_new(follow_on,
                           json_pack("{sO ss}", "test_id", json_object_get(test_case, "test_id"),
                                     "driver", follow_on_driver(sent->plan->driver)));
    job *next =
        job_new(&self->book->targets, follow_on, self->as_written ? NULL : &self->numbers, why);
    if (!next) {
        json_decref(fault);
        return failed_at(
            why, "%s:%zu: what %s passed on cannot be sent further: ", self->reader.cases.path,
            self->reader.cases.line, self->book->targets.names[proxy]);
    }
    handover *passed = allocate(sizeof *passed);
    *passed = (handover){.test_case = json_incref(test_case),
                         .forwarded = json_incref(follow_on),
                         .proxy = proxy,
                         .by_proxy = result_to_json(&sent->results[proxy]),
                         .size = sent->plan->text_size};
    passed->proxy_rule = rule_named(sent->plan->driver, passed->by_proxy, fault);
    json_decref(fault);
    next->wanted = origins_for(self->fleet, proxy);
    next->tag = passed;
    next->free_tag = handover_free;
    list_add(&self->waiting, next);
    return true;
}

static bool queue_follow_ons(searching *self, const job *sent, failure *why)
{
    bool good = true;
    for (size_t i = 0; good && i < sent->target_count; i++) {
        const char *text = sent->results[i].notes;
        if (!text || !origins_for(self->fleet, i))
            continue;
        json_t *notes = json_parse(text, strlen(text), NULL);
        const json_t *follow_ons = json_object_get(notes, "follow_ons");
        for (size_t k = 0; good && k < json_array_size(follow_ons); k++)
            good = queue_follow_on(self, sent, i, json_array_get(follow_ons, k), why);
        json_decref(notes);
    }
    return good;
}

static bool next_follow_on(void *context, job **out, failure *why)
{
    searching *self = context;
    *out = NULL;
    while (self->given == self->waiting.count) {
        self->given = self->waiting.count = 0;
        job *sent;
        bool good = run_reader_next(&self->reader, &sent, why) &&
                    (!sent || queue_follow_ons(self, sent, why));
        bool ended = !sent;
        job_free(sent);
        if (!good || ended)
            return good;
    }
    *out = self->waiting.items[self->given++];
    return true;
}

/* The follow-on's `expect` is how the proxy read it. */
static void compare_with_proxy(searching *self, const job *done, size_t origin)
{
    const handover *passed = done->tag;
    const result *given = &done->results[origin];
    chain_tally *tally = &self->pairs[passed->proxy][origin];
    tally->streams += outcome_is_compared(given->kind);
    if (given->kind != OUTCOME_ANSWERED || !done->plan->expect ||
        result_is_usual(given, done->plan->expect))
        return;
    json_t *by_origin = result_to_json(given);
    if (!expect_allows(done->plan->expect, given->kind,
                       json_object_get(by_origin, "observation"))) {
        tally->misread++;
        suspicions_add(&self->suspicions, done->plan->driver, passed, origin, by_origin);
    }
    json_decref(by_origin);
}

static bool take_follow_on(void *context, job *done, failure *why)
{
    (void)why;
    searching *self = context;
    for (size_t i = 0; i < done->target_count; i++)
        compare_with_proxy(self, done, i);
    return true;
}

static list suspected_targets(const searching *self)
{
    target_set suspected = 0;
    for (size_t i = 0; i < self->suspicions.all.count; i++) {
        const suspicion *next = self->suspicions.all.items[i];
        suspected |= target_bit(next->proxy) | target_bit(next->origin);
    }
    list targets = {0};
    for (size_t i = 0; i < self->fleet->count; i++)
        if (suspected & target_bit(i))
            list_add(&targets, self->fleet->members[i].target);
    return targets;
}

static bool add_real_jobs(const searching *self, const real_pairs *real, list *jobs, failure *why)
{
    const char *const *names = self->book->targets.names;
    for (size_t i = 0; i < self->suspicions.all.count; i++) {
        const suspicion *doubt = self->suspicions.all.items[i];
        for (size_t k = 0; k < doubt->case_count; k++) {
            job *next = real_pair_job(real, doubt->cases[k].test_case, names[doubt->proxy],
                                      names[doubt->origin], why);
            if (!next)
                return false;
            list_add(jobs, next);
        }
    }
    return true;
}

/* The jobs are in the order in which they were added. */
static void keep_confirmed(searching *self, const real_pairs *real, job *const *jobs)
{
    for (size_t i = 0; i < self->suspicions.all.count; i++) {
        const suspicion *doubt = self->suspicions.all.items[i];
        size_t proxy = roster_index(&real->names, self->book->targets.names[doubt->proxy]), k = 0;
        while (k < doubt->case_count && !shows_misreading(&jobs[k]->results[proxy]))
            k++;
        if (k < doubt->case_count) {
            json_t *found = suspicion_to_finding(&self->suspicions, doubt, &doubt->cases[k],
                                                 &jobs[k]->results[proxy]);
            chain_results_add_finding(&self->book->chains, found);
            json_decref(found);
        }
        jobs += doubt->case_count;
    }
}

static bool confirm_all(searching *self, image_store *images, run_mode mode, failure *why)
{
    if (!self->suspicions.all.count || interrupted())
        return true;
    real_pairs real;
    list targets = suspected_targets(self), jobs = {0};
    mode.confirm = true;
    mode.record_size = TRANSCRIPT_SIZE;
    bool good = real_pairs_open(&real, &targets, self->book->targets.drivers, images, why) &&
                add_real_jobs(self, &real, &jobs, why);
    if (good && jobs.count) {
        pass_run_list(real.fleet, mode, &jobs);
        keep_confirmed(self, &real, (job *const *)jobs.items);
    }
    fleet_close(real.fleet);
    list_free(&jobs, job_free);
    list_free(&targets, NULL);
    return good || interrupted();
}

static void add_pairs(const searching *self)
{
    const roster *names = &self->book->targets;
    for (size_t proxy = 0; proxy < names->count; proxy++)
        for (size_t origin = 0; origin < names->count; origin++)
            if (origins_for(self->fleet, proxy) & target_bit(origin))
                chain_results_add_pair(&self->book->chains, names->names[proxy],
                                       names->names[origin], self->pairs[proxy][origin]);
}

bool chains_search(ledger *book, fleet *targets, image_store *images, run_mode mode, failure *why)
{
    searching *self = allocate(sizeof *self);
    self->book = book;
    self->fleet = targets;
    self->as_written = mode.isolate;
    self->seen = allocate(REMEMBERED_STREAMS * sizeof *self->seen);
    self->suspicions.targets = &book->targets;
    bool good =
        ledger_flush(book, why) && run_reader_open(&self->reader, book->run, &book->targets, why) &&
        pass_run(targets, mode, &(source){next_follow_on, take_follow_on, .context = self}, why) &&
        confirm_all(self, images, mode, why);
    add_pairs(self);
    while (self->given < self->waiting.count)
        job_free(self->waiting.items[self->given++]);
    list_free(&self->waiting, NULL);
    suspicions_free(&self->suspicions);
    run_reader_close(&self->reader);
    numbering_free(&self->numbers);
    free(self->seen);
    free(self);
    return good;
}
