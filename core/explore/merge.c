#include "explore/merge.h"

#include "base/files.h"
#include "explore/leads.h"
#include "explore/shape.h"
#include "run/pair_files.h"

#include <stdlib.h>

static void join_records(const list *shards, run_folder *merged)
{
    run_record *record = &merged->record;
    run_folder_inherit(merged, shards->items[0]);
    record->merged_shards = shards->count;
    record->search.cases = record->search.time = 0;
    for (size_t i = 0; i < shards->count; i++) {
        const run_record *own = &((const run_folder *)shards->items[i])->record;
        record->counts.cases = record->counts.seeds = own->counts.seeds;
        record->counts.tried += own->counts.tried;
        record->counts.shrinking += own->counts.shrinking;
        if (own->search.milliseconds > record->search.milliseconds)
            record->search.milliseconds = own->search.milliseconds;
        for (size_t k = 0; k < record->target_count; k++)
            if (!record->targets[k].set_aside)
                record->targets[k].set_aside = record_text(record, own->targets[k].set_aside);
    }
}

static bool copy_seeds(const run_folder *from, const run_folder *to, long *size, failure *why)
{
    json_reader reader;
    bool good = run_file_read(from, RUN_CASES, &reader, why);
    FILE *file = good ? run_file_create(to, RUN_CASES, why) : NULL;
    for (good = file != NULL; good && reader.count < to->record.counts.seeds && !reader.ended;)
        if ((good = json_reader_skip(&reader, why)))
            fprintf(file, "%s%s", reader.count > 1 ? "\n" : "", buffer_text(&reader.text));
    good = good && file_flush(file, to->path, why);
    if (file) {
        *size = ftell(file);
        fclose(file);
    }
    json_reader_close(&reader);
    return good;
}

/* A lead keeps only the suspects of which it tells something new. */
static bool is_news(const archive *kept, const job *stored)
{
    json_t *test_case = stored->plan->test_case, *marks = lead_marks(test_case);
    if (corpus_find(&kept->kept, json_object_get(test_case, "test_id")) != SIZE_MAX)
        return false;
    if (!marks)
        return corpus_behaviour(&kept->kept, archive_behaviour(kept, stored)) == BEHAVIOUR_NEW;
    deed shown = lead_deed(&kept->book.targets, test_case);
    target_set suspects = known_unexplained(&kept->explained, &shown, marks);
    lead_set_suspects(test_case, &kept->book.targets, suspects);
    return suspects;
}

static bool take_shard(archive *kept, const run_folder *shard, long seeds_size, failure *why)
{
    run_reader reader;
    job *next = NULL;
    bool good = run_reader_open(&reader, shard, &kept->book.targets, why) &&
                ledger_read_confirmed(&kept->book, shard, why);
    while (good && (good = run_reader_next(&reader, &next, why)) && next) {
        deeds found;
        if (!kept->cases)
            good =
                archive_take(kept, next, &found, why) &&
                (reader.cases.count < kept->kept.seeds || archive_continue(kept, seeds_size, why));
        else if (reader.cases.count > kept->kept.seeds && is_news(kept, next))
            good = archive_add(kept, next, why);
        job_free(next);
    }
    run_reader_close(&reader);
    return good;
}

typedef struct {
    const run_folder *merged, *shard;
    json_t *ids_by_lead; /* the merged run's findings that have no pair yet */
} pairing;

static const char *lead_id(const json_t *found)
{
    return json_text_at(json_object_get(found, "lead"), "test_id", "");
}

static bool list_finding(void *ids_by_lead, json_t *found, failure *why)
{
    (void)why;
    json_object_set_new(json_object_at(ids_by_lead, lead_id(found)), json_text_at(found, "id", ""),
                        json_true());
    return true;
}

static bool copy_pair(void *context, json_t *found, failure *why)
{
    const pairing *self = context;
    const char *id;
    json_t *mark;
    json_object_foreach (json_object_get(self->ids_by_lead, lead_id(found)), id, mark)
        if (!pair_copy(self->shard, json_text_at(found, "id", ""), self->merged, id, why))
            return false;
    json_object_del(self->ids_by_lead, lead_id(found));
    return true;
}

static bool copy_pairs(const list *shards, const run_folder *merged, failure *why)
{
    pairing self = {merged, NULL, json_object()};
    bool good = run_file_each(merged, RUN_FINDINGS, list_finding, self.ids_by_lead, why);
    for (size_t i = 0; good && i < shards->count; i++) {
        self.shard = shards->items[i];
        good = run_file_each(self.shard, RUN_FINDINGS, copy_pair, &self, why);
    }
    json_decref(self.ids_by_lead);
    return good;
}

bool searches_merge(const list *shards, const list *drivers, run_folder *merged, failure *why)
{
    join_records(shards, merged);
    archive kept = {0};
    long seeds_size = 0;
    bool good = copy_seeds(shards->items[0], merged, &seeds_size, why) &&
                run_file_copy(shards->items[0], RUN_CONTROLS, merged, RUN_CONTROLS, why) &&
                archive_open(&kept, merged, drivers, why) &&
                (kept.book.results = run_file_create(merged, RUN_RESULTS, why));
    for (size_t i = 0; good && i < shards->count; i++)
        good = take_shard(&kept, shards->items[i], seeds_size, why);
    good =
        good && leads_write_findings(&kept, RUN_COMPLETE, why) && copy_pairs(shards, merged, why);
    archive_close(&kept);
    return good;
}
