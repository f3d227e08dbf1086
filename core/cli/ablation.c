#include "base/memory.h"
#include "cli/commands.h"
#include "cli/pipeline.h"
#include "stage/evidence.h"

#include <stdint.h>
#include <stdlib.h>

static bool try_variant(stage_command *command, const variant *method, buffer *table, failure *why)
{
    stage_tools *tools = &command->tools;
    tools->variant = *method;
    tools->pending_before = tools->model->usage.pending;
    printf("Variant %s\n", method->name);
    char *folder = format_text("%s/%s", command->folder, method->name);
    pipeline_end end;
    run_folder run = {0};
    bool done = pipeline_run(command, folder, 1, &end, why) &&
                (!end.run || run_open_finished(&run, end.run, why));
    funnel counts = funnel_of_run(&run);
    if (stage_is_complete(tools) && (end.run || !end.cases))
        buffer_format(table, "%-7s  %11zu  %5zu  %9zu  %8zu\n", method->name, end.constraints,
                      end.cases, counts.anomalies, counts.findings);
    else
        buffer_format(table, "%-7s  unfinished\n", method->name);
    tools->pending_before = 0;
    run_folder_close(&run);
    free(end.run);
    free(folder);
    return done;
}

int command_ablation(int argc, char **argv)
{
    stage_command command = {0};
    const option options[] = {
        {"out", "DIR", "Holds a folder for each variant (ablation-SPEC)", .text = &command.folder}};
    const command_line syntax = {
        "ablation SPEC... --driver NAME [options]",
        "Takes each variant of the method as far as its run, and prints their yields side by "
        "side.\n"
        "S is section by section, C constraints first, and R with the cited sections.",
        options,
        COUNT_OF(options),
        1,
        SIZE_MAX};
    int status;
    if (!stage_parse(&command, syntax, PIPELINE_OPTIONS, argc, argv, &status))
        return status;
    failure why;
    buffer table = {0};
    bool done = pipeline_open(&command, "ablation", true, &why);
    for (size_t i = 0; done && i < VARIANT_COUNT; i++)
        done = try_variant(&command, &variants[i], &table, &why);
    if (done)
        printf("\nvariant  constraints  cases  anomalies  findings\n%s\n", buffer_text(&table));
    buffer_free(&table);
    return stage_close(&command, done, &why);
}
