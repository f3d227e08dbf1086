#include "triage/findings.h"

#include "base/files.h"
#include "case/test_case.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RECENT_IDS_SIZE = 2048, MAX_PUBLISHED = 8, MAX_CANDIDATES = 256 };

typedef struct {
    long place;
    size_t size;
} piece;

static finding *finding_for(finding_set *set, const charge *made)
{
    char id[FINDING_ID_SIZE];
    make_id(id, set->targets, made->cause, made->deviants);
    json_int_t index = json_integer_at(set->index_by_id, id, -1);
    if (index >= 0)
        return set->all.items[index];
    if (!set->index_by_id)
        set->index_by_id = json_object();
    json_object_set_new(set->index_by_id, id, json_integer((json_int_t)set->all.count));
    finding *added = allocate(sizeof *added);
    memcpy(added->id, id, sizeof id);
    added->shares = json_object();
    added->published = json_array();
    list_add(&set->all, added);
    return added;
}

static void empty_candidate(candidate *outranked)
{
    for (size_t i = 0; i < outranked->target_count; i++)
        result_free(&outranked->results[i]);
    free(outranked->results);
    json_decref(outranked->test_case);
    json_decref(outranked->expect);
    json_decref(outranked->groups);
    outranked->results = NULL;
    outranked->target_count = 0;
    outranked->test_case = outranked->expect = outranked->groups = NULL;
}

static void candidate_free(void *done)
{
    empty_candidate(done);
    charge_clear(&((candidate *)done)->charge);
    free(((candidate *)done)->id);
    free(done);
}

static bool leads_better(const candidate *a, const candidate *b)
{
    if (a->confirmed != b->confirmed)
        return a->confirmed;
    if (a->charge.rank != b->charge.rank)
        return a->charge.rank > b->charge.rank;
    if (a->charge.oddness != b->charge.oddness)
        return a->charge.oddness < b->charge.oddness;
    return a->size != b->size ? a->size < b->size : strverscmp(a->id, b->id) < 0;
}

static void fill_candidate(candidate *kept, const roster *targets, const comparison *anomaly)
{
    const job *done = anomaly->job;
    kept->test_case = json_incref(done->plan->test_case);
    kept->expect = json_incref(done->plan->expect);
    kept->groups = comparison_to_json(anomaly, targets);
    kept->target_count = done->target_count;
    kept->results = allocate(done->target_count * sizeof(result));
    for (size_t i = 0; i < done->target_count; i++)
        kept->results[i] = result_copy(&done->results[i]);
}

static bool has_repeated(const finding_set *set, const finding *found, const candidate *tried)
{
    return json_object_get(json_object_get(set->confirmed, tried->id), found->id) != NULL;
}

static void offer_candidate(finding_set *set, finding *found, const comparison *anomaly,
                            const charge *made)
{
    const cc_plan *plan = anomaly->job->plan;
    candidate *offered = allocate(sizeof *offered);
    *offered = (candidate){.id = case_id(plan->test_case),
                           .place = anomaly->job->place,
                           .charge = charge_copy(made),
                           .size = plan->size,
                           .rewritten = plan->rewritten};
    offered->confirmed = parts_add(&set->parts, found->shares, set->targets, plan, made,
                                   json_object_get(set->confirmed, offered->id)) ||
                         has_repeated(set, found, offered);
    tally_add(&found->cases, offered->id);
    for (size_t i = 0; i < anomaly->count; i++) {
        target_set others = anomaly->groups[i].targets & ~made->deviants;
        offered->compared |= anomaly->groups[i].targets;
        if (!offered->witness && anomaly->groups[i].allowed)
            offered->witness = others & -others;
    }
    list *kept = &found->candidates;
    list_add(kept, offered);
    size_t place = kept->count - 1;
    for (; place > 0 && leads_better(offered, kept->items[place - 1]); place--)
        kept->items[place] = kept->items[place - 1];
    kept->items[place] = offered;
    if (place == 0)
        fill_candidate(offered, set->targets, anomaly);
    if (place == 0 && kept->count > 1)
        empty_candidate(kept->items[1]);
    if (kept->count > MAX_CANDIDATES)
        candidate_free(kept->items[--kept->count]);
}

void findings_mark_confirmed(finding_set *set)
{
    for (size_t i = 0; i < set->all.count; i++) {
        candidate *lead = finding_lead(set->all.items[i]);
        lead->confirmed |= has_repeated(set, set->all.items[i], lead);
    }
}

static bool spill_ids(finding_set *set, finding *found, failure *why)
{
    if (!set->scratch)
        set->scratch = file_scratch(why);
    if (!set->scratch)
        return false;
    piece written = {ftell(set->scratch), found->recent_ids.size};
    fwrite(found->recent_ids.data, 1, written.size, set->scratch);
    buffer_add(&found->spilled, &written, sizeof written);
    buffer_resize(&found->recent_ids, 0);
    return file_flush(set->scratch, scratch_folder(), why);
}

bool findings_add(finding_set *set, const comparison *anomaly, const charge *made, failure *why)
{
    const json_t *test_case = anomaly->job->plan->test_case;
    finding *found = finding_for(set, made);
    offer_candidate(set, found, anomaly, made);
    ranges_add(&found->ranges, test_case);
    const char *published = json_text_at(test_case, "published", NULL);
    if (published && json_array_size(found->published) < MAX_PUBLISHED &&
        !json_has_text(found->published, published))
        json_array_append_new(found->published, json_string(published));
    buffer *ids = &found->recent_ids;
    buffer_add(ids, ",", found->cases.count > 1);
    json_add(ids, json_object_get(test_case, "test_id"));
    return ids->size < RECENT_IDS_SIZE || spill_ids(set, found, why);
}

static void finding_free(void *done)
{
    finding *found = done;
    json_decref(found->shares);
    list_free(&found->candidates, candidate_free);
    json_decref(found->published);
    ranges_free(&found->ranges);
    buffer_free(&found->recent_ids);
    buffer_free(&found->spilled);
    free(found);
}

/* The id is that of the first suspect by name, so it lives on when more cases tell them apart. */
static void absorb(const roster *targets, finding *kept, finding *other)
{
    target_set *suspects = &finding_lead(kept)->charge.deviants;
    target_set joining = finding_lead(other)->charge.deviants;
    if (first_name(targets, *suspects | joining) != first_name(targets, *suspects))
        memcpy(kept->id, other->id, sizeof kept->id);
    *suspects |= joining;
    json_object_update(kept->shares, other->shares);
    finding_free(other);
}

/* Suspects that do the same on the very same cases share a finding. */
static void join_alike(finding_set *set)
{
    json_t *places = json_object();
    size_t kept = 0;
    for (size_t i = 0; i < set->all.count; i++) {
        finding *found = set->all.items[i];
        const candidate *lead = finding_lead(found);
        char *key = format_text("%s\n%s\n%zu %" PRIx64 " %d %d %d %s", lead->charge.cause,
                                lead->charge.mistake.does, found->cases.count, found->cases.hash,
                                lead->confirmed, lead->charge.score, found->outdated, lead->id);
        json_int_t place = lead->charge.accuses ? json_integer_at(places, key, -1) : -1;
        if (place < 0) {
            json_object_set_new(places, key, json_integer((json_int_t)kept));
            set->all.items[kept++] = found;
        } else {
            absorb(set->targets, set->all.items[place], found);
        }
        free(key);
    }
    set->all.count = kept;
    json_decref(places);
}

static int compare_findings(const void *a, const void *b)
{
    const finding *first = *(finding *const *)a, *second = *(finding *const *)b;
    const charge *one = &finding_lead(first)->charge, *other = &finding_lead(second)->charge;
    if (first->outdated != second->outdated)
        return first->outdated - second->outdated;
    if (one->score != other->score)
        return other->score - one->score;
    if (one->mistake.harm != other->mistake.harm)
        return one->mistake.harm < other->mistake.harm ? -1 : 1;
    if (target_set_size(one->deviants) != target_set_size(other->deviants))
        return target_set_size(one->deviants) < target_set_size(other->deviants) ? -1 : 1;
    if (first->cases.count != second->cases.count)
        return first->cases.count > second->cases.count ? -1 : 1;
    return strcmp(first->id, second->id);
}

void findings_rank(finding_set *set, target_set outdated)
{
    for (size_t i = 0; i < set->all.count; i++) {
        finding *found = set->all.items[i];
        candidate *lead = finding_lead(found);
        found->outdated = !(lead->charge.deviants & ~outdated);
        /* A run of the first release repeated one case of a part, which may now be in several. */
        lead->confirmed |= parts_have_repeated(&set->parts, found->shares);
    }
    parts_join(&set->parts);
    join_alike(set);
    if (set->all.count)
        qsort(set->all.items, set->all.count, sizeof(void *), compare_findings);
}

bool finding_write_ids(const finding_set *set, const finding *found, FILE *out, failure *why)
{
    buffer text = {0};
    const piece *pieces = (const piece *)found->spilled.data;
    bool good = true;
    for (size_t i = 0; good && i < found->spilled.size / sizeof *pieces; i++) {
        size_t wanted = pieces[i].size;
        ssize_t size =
            pread(fileno(set->scratch), buffer_reserve(&text, wanted), wanted, pieces[i].place);
        good = size == (ssize_t)wanted ||
               setup_failed(why, "cannot read a finding's cases back from %s: %s", scratch_folder(),
                            size < 0 ? strerror(errno) : "the file is cut off");
        fwrite(text.data, 1, good ? wanted : 0, out);
    }
    buffer_free(&text);
    fputs(buffer_text(&found->recent_ids), out);
    return good;
}

void findings_free(finding_set *set)
{
    list_free(&set->all, finding_free);
    parts_free(&set->parts);
    json_decref(set->index_by_id);
    if (set->scratch)
        fclose(set->scratch);
    set->index_by_id = NULL;
    set->scratch = NULL;
}
