#include "triage/merge.h"

#include "base/files.h"
#include "base/text.h"
#include "run/checks.h"
#include "run/limits_file.h"
#include "triage/ledger.h"

#include <stdlib.h>

static const run_record *record_at(const list *shards, size_t i)
{
    return &((const run_folder *)shards->items[i])->record;
}

static int compare_shards(const void *a, const void *b)
{
    size_t first = (*(run_folder *const *)a)->record.options.shard;
    size_t second = (*(run_folder *const *)b)->record.options.shard;
    return (first > second) - (first < second);
}

/* Images are built on each machine, so their ids differ; the versions must not. */
static const char *mismatch(const run_record *a, const run_record *b)
{
    if (!texts_equal(a->suite_digest, b->suite_digest))
        return "cases";
    if (a->search.is_on != b->search.is_on)
        return "commands";
    if (!texts_equal(a->version, b->version))
        return "versions of cornercase";
    if (a->options.shard_count != b->options.shard_count)
        return "numbers of shards";
    if (a->options.isolate != b->options.isolate || a->options.repeat != b->options.repeat ||
        a->options.timeout_ms != b->options.timeout_ms)
        return "--isolate, --repeat or --timeout";
    for (size_t i = 0; i < a->target_count || i < b->target_count; i++) {
        if (!texts_equal(a->targets[i].name, b->targets[i].name))
            return "targets";
        if (!texts_equal(a->targets[i].version, b->targets[i].version))
            return "targets' versions";
    }
    return NULL;
}

static bool check_finished(const run_folder *shard, failure *why)
{
    const run_target *left_out = record_failed_target(&shard->record);
    if (left_out)
        return bad_input(why,
                         "%s: %s did not run there; mend that, and finish the shard with --resume",
                         shard->path, left_out->name);
    return run_is_complete(shard) ||
           bad_input(why, "%s: unfinished; finish it with --resume", shard->path);
}

bool shards_check(list *shards, failure *why)
{
    qsort(shards->items, shards->count, sizeof(void *), compare_shards);
    const run_folder *first = shards->items[0];
    size_t count = first->record.options.shard_count, wanted = 1;
    for (size_t i = 0; i < shards->count; i++) {
        const run_folder *shard = shards->items[i];
        size_t number = shard->record.options.shard;
        if (!check_finished(shard, why))
            return false;
        const char *differs = mismatch(&first->record, &shard->record);
        if (differs)
            return bad_input(why, "%s and %s are not shards of one run: their %s differ",
                             first->path, shard->path, differs);
        if (i > 0 && number == record_at(shards, i - 1)->options.shard)
            return bad_input(why, "shard %zu/%zu is repeated: %s and %s", number, count,
                             ((run_folder *)shards->items[i - 1])->path, shard->path);
        if (!run_check_cases(shard, record_cases_digest(&shard->record), why))
            return false;
        wanted += number == wanted;
    }
    return wanted > count ? run_check_shards(shards, why)
                          : bad_input(why, "shard %zu/%zu is missing", wanted, count);
}

static void join_records(const list *shards, run_folder *merged)
{
    run_folder_inherit(merged, shards->items[0]);
    merged->record.merged_shards = shards->count;
    for (size_t i = 0; i < shards->count; i++)
        merged->record.counts.cases += record_at(shards, i)->counts.cases;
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
        good = run_reader_next(&readers[turn], &next, why);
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
    ledger book = {.run = merged, .targets = record_roster(&merged->record, drivers)};
    run_reader *readers = allocate(shards->count * sizeof *readers);
    FILE *cases = run_file_create(merged, RUN_CASES, why);
    bool good = cases && run_file_copy(shards->items[0], RUN_CONTROLS, merged, RUN_CONTROLS, why) &&
                ledger_open(&book, why) &&
                (book.results = run_file_create(merged, RUN_RESULTS, why));
    for (size_t i = 0; good && i < shards->count; i++)
        good = ledger_read_confirmed(&book, shards->items[i], why) &&
               chain_results_read(&book.chains, shards->items[i], why) &&
               run_reader_open(&readers[i], shards->items[i], &book.targets, why);
    good = good && interleave(readers, shards->count, &book, cases, why) &&
           join_limits(shards, merged, why) && ledger_write_findings(&book, true, why);
    for (size_t i = 0; i < shards->count; i++)
        run_reader_close(&readers[i]);
    free(readers);
    if (cases)
        fclose(cases);
    ledger_free(&book);
    return good;
}
