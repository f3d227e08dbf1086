#include "run/checks.h"

#include "base/digest.h"

#include <stdlib.h>
#include <string.h>

bool run_check_count(const run_folder *run, const json_reader *reader, const char *counted,
                     size_t wanted, failure *why)
{
    return !run_is_complete(run) || reader->count == wanted ||
           bad_input(why, "%s: cut off or changed: it has %zu %s, and run.json counts %zu",
                     reader->path, reader->count, counted, wanted);
}

static bool check_lines(const run_folder *run, const char *name, const char *counted, size_t wanted,
                        failure *why)
{
    json_reader reader;
    bool good = run_file_read(run, name, &reader, why);
    while (good && !reader.ended)
        good = json_reader_skip(&reader, why);
    good = good && run_check_count(run, &reader, counted, wanted, why);
    json_reader_close(&reader);
    return good;
}

bool run_check_whole(const run_folder *run, failure *why)
{
    const run_counts *counts = &run->record.counts;
    if (run->record.status == RUN_RUNNING && !run->record.search.is_on)
        return bad_input(why,
                         "%s: the run was cut off, or is still going, and has no findings yet; "
                         "finish it with `run --resume --out`",
                         run->path);
    return !run_is_complete(run) ||
           (check_lines(run, RUN_CASES, "cases", counts->cases, why) &&
            check_lines(run, RUN_RESULTS, "results", counts->results, why) &&
            check_lines(run, RUN_ANOMALIES, "anomalies", counts->anomalies, why));
}

/* Of the folders' cases, taking one from each in turn. */
static bool digest_cases(const run_folder *const *runs, size_t count, digest_text *found,
                         failure *why)
{
    json_reader *readers = allocate(count * sizeof *readers);
    line_digest lines = {0};
    bool good = true;
    for (size_t i = 0; good && i < count; i++)
        good = run_file_read(runs[i], RUN_CASES, &readers[i], why);
    for (size_t turn = 0, ended = 0; good && ended < count; turn = (turn + 1) % count) {
        json_reader *next = &readers[turn];
        good = json_reader_skip(next, why);
        ended = next->ended ? ended + 1 : 0;
        if (good && !next->ended)
            line_digest_add(&lines, next->text.data, next->text.size);
    }
    *found = line_digest_end(&lines);
    for (size_t i = 0; i < count; i++)
        json_reader_close(&readers[i]);
    free(readers);
    return good;
}

bool run_check_cases(const run_folder *run, const char *wanted, failure *why)
{
    digest_text found;
    return !wanted ||
           (digest_cases(&run, 1, &found, why) &&
            (strcmp(found.text, wanted) == 0 ||
             bad_input(why,
                       "%s/" RUN_CASES ": cut off or changed since the run began, so its results "
                       "may be those of other cases; give the file to a new run as its suite",
                       run->path)));
}

bool run_check_shards(const list *shards, failure *why)
{
    const run_folder *const *runs = (const run_folder *const *)shards->items;
    const char *wanted = runs[0]->record.search.is_on ? NULL : runs[0]->record.suite_digest;
    digest_text found;
    return !wanted ||
           (digest_cases(runs, shards->count, &found, why) &&
            (strcmp(found.text, wanted) == 0 ||
             bad_input(why,
                       "the " RUN_CASES " of a shard was cut off or changed since its run "
                       "began; `run SUITE --resume --out SHARD` tells whether it is that one")));
}
