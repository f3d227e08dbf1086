#include "base/memory.h"
#include "cli/commands.h"
#include "cli/stage_command.h"
#include "stage/records.h"
#include "stage/steps.h"

int command_generate(int argc, char **argv)
{
    stage_command command = {0};
    const char *out = NULL, *run = NULL;
    const option options[] = {{"out", "FILE", "Where the cases go", .text = &out},
                              {"after", "RUN",
                               "A further round: add to this run's cases, from what it showed",
                               .text = &run}};
    const command_line syntax = {
        "generate CONSTRAINTS --driver NAME --out FILE [options]",
        "Has a model write cases just inside and just outside each constraint.",
        options,
        COUNT_OF(options),
        1,
        1};
    unsigned groups = RFC_OPTIONS | MODEL_OPTIONS | DRIVER_OPTION | VARIANT_OPTION;
    int status;
    if (!stage_parse(&command, syntax, groups, argc, argv, &status))
        return status;
    failure why;
    size_t earlier;
    json_t *constraints = json_array(), *cases = json_array();
    bool done = stage_check_output(&command, out, &why) &&
                constraints_read(command.operands.items[0], &command.library, constraints, &why) &&
                stage_open(&command, NULL, true, &why) &&
                step_generate(&command.tools, constraints, run, cases, &earlier, out, &why);
    json_decref(cases);
    json_decref(constraints);
    return stage_close(&command, done, &why);
}
