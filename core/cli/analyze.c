#include "stage/analyze.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/stage_command.h"
#include "stage/evidence.h"

#include <string.h>

static bool default_to_runs_driver(stage_command *command, const run_folder *run, failure *why)
{
    if (command->driver_name)
        return true;
    const run_record *record = &run->record;
    command->driver_name = record->target_count ? record->targets[0].driver : "";
    for (size_t i = 1; i < record->target_count; i++)
        if (strcmp(record->targets[i].driver, command->driver_name) != 0)
            return bad_input(why, "%s has several drivers; choose one with --driver", run->path);
    return true;
}

int command_analyze(int argc, char **argv)
{
    stage_command command = {0};
    const option options[] = {SPEC_OPTION(command)};
    const command_line syntax = {
        "analyze RUN [options]",
        "Has a model score each target's part in a run's anomalies, and lists the bugs.",
        options,
        COUNT_OF(options),
        1,
        1};
    unsigned groups = RFC_OPTIONS | MODEL_OPTIONS | DRIVER_OPTION | ANALYSIS_OPTIONS;
    int status;
    if (!stage_parse(&command, syntax, groups, argc, argv, &status))
        return status;
    failure why;
    run_folder run;
    bool done = run_open_finished(&run, command.operands.items[0], &why) &&
                default_to_runs_driver(&command, &run, &why) &&
                stage_open(&command, &run, true, &why) &&
                stage_open_specs(&command, &command.spec_files, &why) &&
                stage_analyze(&command, &run, 0, &why);
    status = stage_close(&command, done, &why);
    run_folder_close(&run);
    return status;
}
