#include "triage/merge.h"

#include "base/files.h"
#include "triage/ledger.h"
#include "triage/limits_file.h"

#include <stdlib.h>

static json_int_t option_of(const run_folder *shard, const char *name)
{
    return json_integer_at(json_object_get(shard->record, "options"), name, 1);
}

static int compare_shards(const void *a, const void *b)
{
    json_int_t first = option_of(*(run_folder *const *)a, "shard");
    json_int_t second = option_of(*(run_folder *const *)b, "shard");
    return (first > second) - (first < second);
}

static bool same_member(const json_t *a, const json_t *b, const char *key)
{
    const json_t *first = json_object_get(a, key), *second = json_object_get(b, key);
    return first == second || json_equal(first, second);
}

/* Images are built on each machine, so their ids differ; the versions must not. */
static const char *mismatch(const json_t *a, const json_t *b)
{
    if (!same_member(a, b, "suite_digest"))
        return "cases";
    if (!same_member(a, b, "version"))
        return "versions of cornercase";
    static const char *const options[] = {"shard_count", "isolate", "repeat", "timeout_ms"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (!same_member(json_object_get(a, "options"), json_object_get(b, "options"), options[i]))
            return options[i];
    const json_t *first = json_object_get(a, "targets"), *second = json_object_get(b, "targets");
    for (size_t i = 0; i < json_array_size(first) || i < json_array_size(second); i++) {
        if (!same_member(json_array_get(first, i), json_array_get(second, i), "name"))
            return "targets";
        if (!same_member(json_array_get(first, i), json_array_get(second, i), "version"))
            return "targets' versions";
    }
    return NULL;
}

static bool check_finished(const run_folder *shard, failure *why)
{
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(shard->record, "targets"), i, entry)
        if (json_object_get(entry, "error"))
            return bad_input(
                why, "%s: %s did not run there; mend that, and finish the shard with --resume",
                shard->path, json_text_at(entry, "name", ""));
    return run_is_complete(shard) ||
           bad_input(why, "%s: unfinished; finish it with --resume", shard->path);
}

bool shards_check(list *shards, failure *why)
{
    qsort(shards->items, shards->count, sizeof(void *), compare_shards);
    const run_folder *first = shards->items[0];
    json_int_t count = option_of(first, "shard_count"), wanted = 1;
    for (size_t i = 0; i < shards->count; i++) {
        const run_folder *shard = shards->items[i];
        if (!check_finished(shard, why))
            return false;
        const char *differs = mismatch(first->record, shard->record);
        if (differs)
            return bad_input(why, "%s and %s are not of one campaign: their %s differ", first->path,
                             shard->path, differs);
        if (i > 0 && compare_shards(&shards->items[i - 1], &shards->items[i]) == 0)
            return bad_input(why, "shard %lld/%lld is repeated: %s and %s",
                             option_of(shard, "shard"), count,
                             ((run_folder *)shards->items[i - 1])->path, shard->path);
        wanted += option_of(shard, "shard") == wanted;
    }
    return wanted > count || bad_input(why, "shard %lld/%lld is missing", wanted, count);
}

static void join_records(const list *shards, run_folder *merged)
{
    json_t *copy = json_deep_copy(((run_folder *)shards->items[0])->record);
    json_object_del(copy, "timings");
    json_object_del(copy, "usage");
    json_object_update_missing(merged->record, copy);
    json_decref(copy);
    json_t *options = json_object_get(merged->record, "options");
    json_object_update_new(options, json_pack("{si si}", "shard", 1, "shard_count", 1));
    if (!run_was_made_here(shards->items[0]))
        json_object_del(merged->record, "origin");
    json_int_t cases = 0;
    for (size_t i = 0; i < shards->count; i++)
        cases += json_integer_at(
            json_object_get(((run_folder *)shards->items[i])->record, "counts"), "cases", 0);
    json_object_set_new(merged->record, "counts", json_pack("{sI}", "cases", cases));
    json_object_set_new(merged->record, "merged_shards", json_integer((json_int_t)shards->count));
}

static bool copy_controls(const run_folder *from, const run_folder *to, failure *why)
{
    char *source = run_file(from, "controls.jsonl"), *destination = run_file(to, "controls.jsonl");
    buffer lines = {0};
    bool copied = file_read(source, MAX_RECORD_SIZE, &lines, why) &&
                  file_replace(destination, lines.data, lines.size, why);
    buffer_free(&lines);
    free(source);
    free(destination);
    return copied;
}

static bool join_limits(const list *shards, const run_folder *merged, failure *why)
{
    json_t *lines = json_array();
    bool good = true;
    for (size_t i = 0; good && i < shards->count; i++)
        good = limits_read(shards->items[i], lines, why);
    good = good && limits_write(merged, lines, why);
    json_decref(lines);
    return good;
}

/* Shards were dealt like cards, so taking from each in turn restores the order. */
static bool interleave(run_reader *readers, size_t count, ledger *book, FILE *cases, failure *why)
{
    bool good = true;
    for (size_t turn = 0, ended = 0; good && ended < count; turn = (turn + 1) % count) {
        job *next = NULL;
        good = run_reader_next(&readers[turn], 0, &next, why);
        ended = next ? 0 : ended + 1;
        if (next) {
            fprintf(cases, "%s\n", readers[turn].cases.text.data);
            good = ledger_add(book, next, why);
        }
        job_free(next);
    }
    return good && file_flush(cases, book->run->path, why);
}

bool shards_merge(const list *shards, const list *drivers, run_folder *merged, failure *why)
{
    join_records(shards, merged);
    ledger book = {.run = merged, .targets = run_roster(merged, drivers)};
    run_reader *readers = allocate(shards->count * sizeof *readers);
    FILE *cases = run_file_open(merged, "cases.jsonl", "we", why);
    bool good = cases && copy_controls(shards->items[0], merged, why) && ledger_open(&book, why) &&
                (book.results = run_file_open(merged, "results.jsonl", "we", why));
    for (size_t i = 0; good && i < shards->count; i++)
        good = ledger_read_confirmed(&book, shards->items[i], why) &&
               run_reader_open(&readers[i], shards->items[i], &book.targets, why);
    good = good && interleave(readers, shards->count, &book, cases, why) &&
           join_limits(shards, merged, why) && ledger_conclude(&book, true, why);
    for (size_t i = 0; i < shards->count; i++)
        run_reader_close(&readers[i]);
    free(readers);
    if (cases)
        fclose(cases);
    ledger_free(&book);
    return good;
}
