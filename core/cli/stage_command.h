/* What the commands of the model stages share: options, set-up and exit status. */
#ifndef CLI_STAGE_COMMAND_H
#define CLI_STAGE_COMMAND_H

#include "base/memory.h"
#include "cli/catalog.h"
#include "stage/analyze.h"
#include "stage/extract.h"

/* Groups of options. */
enum {
    RFC_OPTIONS = 1 << 0,
    MODEL_OPTIONS = 1 << 1,
    DRIVER_OPTION = 1 << 2,
    VARIANT_OPTION = 1 << 3,
    SCOPE_OPTIONS = 1 << 4,
    ANALYSIS_OPTIONS = 1 << 5,
    RUN_OPTIONS = 1 << 6,
    PIPELINE_OPTIONS = RFC_OPTIONS | MODEL_OPTIONS | DRIVER_OPTION | SCOPE_OPTIONS | RUN_OPTIONS
};

/* Starts zeroed. */
typedef struct {
    list operands, target_names, spec_files;
    const char *driver_name, *variant_name, *folder, *engine_jobs;
    arena texts;
    catalog known;
    model_settings settings;
    model model;
    spec_library library;
    extraction_scope scope;
    analysis_settings analysis;
    stage_tools tools;
} stage_command;

#define SPEC_OPTION(command)                                                                       \
    {                                                                                              \
        "spec", "FILE", "A specification that the cases cite (repeatable)",                        \
            .texts = &(command).spec_files                                                         \
    }

/* Adds the groups' options to the command's own. After false, the command is closed and over. */
MUST_CHECK bool stage_parse(stage_command *command, command_line syntax, unsigned groups, int argc,
                            char **argv, int *status);
/* Loads the driver, and opens the model if one is needed or configured. `run` may be NULL. */
MUST_CHECK bool stage_open(stage_command *command, const run_folder *run, bool needs_model,
                           failure *why);
/* Reads the named specifications into the scope. */
MUST_CHECK bool stage_open_specs(stage_command *command, const list *names, failure *why);
/* Checks --out before anything is paid for. */
MUST_CHECK bool stage_check_output(const stage_command *command, const char *path, failure *why);
/* Analyzes a run, and writes its reports again to show that. `constraints` is as for analyze_run.
 */
MUST_CHECK bool stage_analyze(stage_command *command, const run_folder *run, size_t constraints,
                              failure *why);
/* Prints the usage or the failure, releases everything, and returns the exit status. */
int stage_close(stage_command *command, bool done, const failure *why);

#endif
