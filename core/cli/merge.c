#include "triage/merge.h"
#include "cli/commands.h"
#include "cli/reporting.h"
#include "explore/merge.h"

#include <stdlib.h>

static void shard_free(void *shard)
{
    run_folder_close(shard);
    free(shard);
}

static bool open_shards(const list *paths, list *shards, failure *why)
{
    for (size_t i = 0; i < paths->count; i++) {
        list_add(shards, allocate(sizeof(run_folder)));
        if (!run_folder_open(shards->items[i], paths->items[i], why))
            return false;
    }
    return shards_check(shards, why);
}

int command_merge(int argc, char **argv)
{
    const char *out = NULL;
    catalog known = {0};
    reporting wanted = {.findings_shown = DEFAULT_FINDINGS_SHOWN, .drivers = &known.drivers};
    const option options[] = {
        {"out", "RUN", "A new folder for the whole run (default: under runs/)", .text = &out},
        REPORTING_OPTIONS(wanted),
        DRIVER_PATH_OPTION(known),
    };
    command_line syntax = {"merge RUN... [options]",
                           "Joins the shards of one run, or of one search.",
                           options,
                           COUNT_OF(options),
                           1,
                           SIZE_MAX};
    list paths = {0}, shards = {0};
    run_folder merged = {0};
    int status;
    if (parse_command_line(&syntax, argc, argv, &paths, &status)) {
        failure why;
        bool joined = reporting_check(&wanted, &why) && open_shards(&paths, &shards, &why) &&
                      catalog_load(&known, shards.items[0], &why) &&
                      run_folder_create(&merged, out, false, &why) &&
                      (((run_folder *)shards.items[0])->record.search.is_on
                           ? searches_merge
                           : shards_merge)(&shards, &known.drivers, &merged, &why);
        status = joined ? report_run(&merged, &wanted) : failure_report(&why);
    }
    catalog_free(&known);
    run_folder_close(&merged);
    list_free(&shards, shard_free);
    list_free(&paths, NULL);
    return status;
}
