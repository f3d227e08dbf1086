#include "explore/verdicts.h"

#include "base/bytes.h"
#include "base/interrupt.h"
#include "case/test_case.h"
#include "engine/pass.h"
#include "explore/change_words.h"
#include "explore/leads.h"
#include "run/pair_files.h"

#include <stdlib.h>

enum { TRANSCRIPT_SIZE = 16 << 10 };

typedef struct {
    inquiry *shrunk;
    job *sides[SIDE_COUNT]; /* the second becomes the lead; NULL once the pair has failed */
    bool is_found;
} pair_on_trial;

static void pair_free(void *done)
{
    pair_on_trial *pair = done;
    for (pair_side side = 0; side < SIDE_COUNT; side++)
        job_free(pair->sides[side]);
    inquiry_free(pair->shrunk);
    free(pair);
}

static bool add_sides(const court *self, pair_on_trial *pair, list *jobs, failure *why)
{
    const archive *kept = self->work->archive;
    bool good = true;
    for (pair_side side = 0; good && side < SIDE_COUNT; side++) {
        json_t *input = json_array_get(inquiry_pair(pair->shrunk), side);
        json_t *test_case =
            case_of_input(kept->driver, input, hash_input(input), pair->shrunk->keys);
        good = dispatch_job(self->work->sender, test_case, kept->live | pair->shrunk->done.targets,
                            &pair->sides[side], why);
        json_decref(test_case);
        if (pair->sides[side])
            list_add(jobs, pair->sides[side]);
    }
    return good;
}

/* Whoever else does the same on the pair shares the finding. */
static deed deed_on(court *self, const pair_on_trial *pair)
{
    const archive *kept = self->work->archive;
    const inquiry *shrunk = pair->shrunk;
    if (!pair->sides[SIDE_ORDINARY] || !pair->sides[SIDE_FAULTY])
        return (deed){0};
    deeds found;
    deeds_of(&kept->book, pair->sides[SIDE_ORDINARY], &found);
    target_set wrong = known_wrong(&kept->explained, &found);
    deeds_of(&kept->book, pair->sides[SIDE_FAULTY], &found);
    const deed *same = deed_with(&found, shrunk->done.key);
    self->was_hurried |= !same && shrunk->done.is_stall;
    deed done = same && same->is_pursued ? *same : (deed){0};
    done.targets &= ~wrong;
    done.targets = known_unexplained(&kept->explained, &done, shrunk->marks);
    return done;
}

/* As written, with the answers so far, which its suspects must now repeat. */
static job *lead_of(const archive *kept, pair_on_trial *pair, const deed *done, failure *why)
{
    json_t *inputs = inquiry_pair(pair->shrunk), *faulty = json_array_get(inputs, SIDE_FAULTY);
    place *change =
        change_between(kept->driver->case_schema, json_array_get(inputs, SIDE_ORDINARY), faulty);
    char *description = change_in_words(change);
    place_free(change);
    json_t *keys = lead_keys(&kept->book.targets, done, pair->shrunk->marks, description);
    char *context =
        context_in_words(kept->driver->case_schema, json_array_get(inputs, SIDE_ORDINARY), faulty,
                         kept->plain_vocabulary);
    if (context)
        json_object_set_new(json_object_get(keys, EXPLORED), "context", text_to_json(context));
    free(context);
    json_object_update(keys, pair->shrunk->keys);
    json_t *test_case = case_of_input(kept->driver, faulty, 0, keys);
    job *lead = job_new(&kept->book.targets, test_case, NULL, why);
    json_decref(test_case);
    json_decref(keys);
    free(description);
    for (size_t i = 0; lead && i < lead->target_count; i++) {
        lead->results[i] = pair->sides[SIDE_FAULTY]->results[i];
        pair->sides[SIDE_FAULTY]->results[i] = (result){0};
    }
    if (lead)
        lead->wanted = done->targets;
    return lead;
}

/* Its description can show that it uses a feature which a suspect is known to lack. */
static void clear_those_that_lack(const archive *kept, job *lead)
{
    deeds found;
    deeds_of(&kept->book, lead, &found);
    for (const deed *done = found.all; done < found.all + found.count; done++)
        lead->wanted &= done->lacks ? ~done->targets : ALL_TARGETS;
    lead_set_suspects(lead->plan->test_case, &kept->book.targets, lead->wanted);
}

static void make_lead(court *self, pair_on_trial *pair, list *jobs)
{
    archive *kept = self->work->archive;
    deed done = deed_on(self, pair);
    failure only_when_rewritten;
    job *lead = done.targets ? lead_of(kept, pair, &done, &only_when_rewritten) : NULL;
    if (lead && done.grouped == BY_CHANGE)
        clear_those_that_lack(kept, lead);
    if (lead && !(done.targets = lead->wanted)) {
        job_free(lead);
        lead = NULL;
    }
    job_free(pair->sides[SIDE_FAULTY]);
    pair->sides[SIDE_FAULTY] = lead;
    if (!lead)
        return;
    known_add_finding(&kept->explained, &done, pair->shrunk->marks);
    list_add(jobs, lead);
}

/* A target that did not start again still has its first answer in the lead. */
static bool keep_if_repeated(const court *self, pair_on_trial *pair, failure *why)
{
    archive *kept = self->work->archive;
    job *lead = pair->sides[SIDE_FAULTY];
    json_t *test_case = lead ? lead->plan->test_case : NULL;
    target_set repeated = 0;
    for (size_t i = 0; lead && i < lead->target_count; i++)
        if (outcome_is_compared(lead->results[i].kind) && !fleet_fault(self->fleet, i))
            repeated |= target_bit(i);
    if (!lead || lead_deed(&kept->book.targets, test_case).targets & ~repeated ||
        corpus_find(&kept->kept, json_object_get(test_case, "test_id")) != SIZE_MAX)
        return true;
    json_t *transcripts =
        json_object_at(kept->book.transcripts, json_text_at(test_case, "test_id", ""));
    for (size_t i = 0; i < lead->target_count; i++)
        if (json_object_get(lead->results[i].recording, "transcript"))
            json_object_set(transcripts, kept->book.targets.names[i],
                            json_object_get(lead->results[i].recording, "transcript"));
    pair->is_found = true;
    return archive_add(kept, lead, why);
}

typedef struct {
    const court *bench;
    const list *pairs;
} announcing;

static bool announce(void *context, json_t *found, failure *why)
{
    const announcing *self = context;
    const ledger *book = &self->bench->work->archive->book;
    const json_t *lead_id = json_object_get(json_object_get(found, "lead"), "test_id");
    const char *id = json_text_at(found, "id", "");
    for (size_t i = 0; i < self->pairs->count; i++) {
        const pair_on_trial *pair = self->pairs->items[i];
        job *const *sides = pair->sides;
        if (!pair->is_found ||
            !json_equal(lead_id, json_object_get(sides[SIDE_FAULTY]->plan->test_case, "test_id")))
            continue;
        self->bench->on_finding(found);
        return pair_side_write(book->run, RUN_ORDINARY, id, sides[SIDE_ORDINARY], &book->targets,
                               why) &&
               pair_side_write(book->run, RUN_MINIMAL, id, sides[SIDE_FAULTY], &book->targets, why);
    }
    return true;
}

static void withdraw_all(archive *kept, const list *pairs)
{
    for (size_t i = 0; i < pairs->count; i++)
        known_withdraw(&kept->explained, ((pair_on_trial *)pairs->items[i])->shrunk->marks);
}

static bool try_pairs(court *self, const list *pairs, failure *why)
{
    archive *kept = self->work->archive;
    run_mode mode = self->mode;
    mode.record_size = TRANSCRIPT_SIZE;
    list jobs = {0};
    bool good = true;
    for (size_t i = 0; good && i < pairs->count; i++)
        good = add_sides(self, pairs->items[i], &jobs, why);
    if (good)
        pass_run_list(self->fleet, mode, &jobs);
    jobs.count = 0;
    withdraw_all(kept, pairs);
    for (size_t i = 0; good && i < pairs->count; i++)
        make_lead(self, pairs->items[i], &jobs);
    mode.confirm = true;
    if (jobs.count)
        pass_run_list(self->fleet, mode, &jobs);
    withdraw_all(kept, pairs);
    list_free(&jobs, NULL);
    return good;
}

/* A simpler change explains one that holds it, but not the other way round. */
static void add_by_size(list *pairs, inquiry *shrunk)
{
    pair_on_trial *added = allocate(sizeof *added);
    added->shrunk = shrunk;
    list_add(pairs, added);
    size_t at = pairs->count - 1;
    for (; at && json_object_size(((pair_on_trial *)pairs->items[at - 1])->shrunk->marks) >
                     json_object_size(shrunk->marks);
         at--)
        pairs->items[at] = pairs->items[at - 1];
    pairs->items[at] = added;
}

bool confirm_ready_pairs(court *self, failure *why)
{
    archive *kept = self->work->archive;
    list pairs = {0};
    for (size_t i = 0; i < self->work->ready.count; i++)
        add_by_size(&pairs, self->work->ready.items[i]);
    list_free(&self->work->ready, NULL);
    size_t before = kept->leads.count;
    bool good = try_pairs(self, &pairs, why);
    /* After an interrupt, the first answers are still in place, and would pass for repeated ones.
     */
    for (size_t i = 0; good && !interrupted() && i < pairs.count; i++)
        good = keep_if_repeated(self, pairs.items[i], why);
    if (good && kept->leads.count > before)
        good =
            archive_save(kept, why) && leads_write_findings(kept, RUN_RUNNING, why) &&
            run_file_each(kept->book.run, RUN_FINDINGS, announce, &(announcing){self, &pairs}, why);
    list_free(&pairs, pair_free);
    return good;
}
