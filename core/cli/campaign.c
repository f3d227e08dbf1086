#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/pipeline.h"
#include "stage/evidence.h"

#include <stdint.h>
#include <stdlib.h>

static void print_what_a_model_adds(const pipeline_end *end)
{
    printf(
        "No model was used. With --provider, one would write cases for the rules in prose (%zu "
        "sentence%s here with an RFC 2119 keyword), and give a second opinion on each finding.\n",
        end->keyword_sentences, plural(end->keyword_sentences));
}

static bool conclude(stage_command *command, const pipeline_end *end, failure *why)
{
    const stage_tools *tools = &command->tools;
    run_folder run = {0};
    bool done = !end->run || !tools->model ||
                (run_open_finished(&run, end->run, why) &&
                 stage_analyze(command, &run, end->constraints, why));
    run_folder_close(&run);
    if (!end->run && !end->cases && stage_is_complete(tools))
        puts(tools->model ? "The model gave no usable case, so there is nothing to run."
                          : "The driver has no place for a grammar rule of this text, so there are "
                            "no cases.");
    if (done && end->run && !is_dry_run(tools))
        printf("The run %s in %s/run.\n", tools->model ? "and its analysis are" : "is",
               command->folder);
    return done;
}

int command_campaign(int argc, char **argv)
{
    stage_command command = {0};
    size_t rounds = 1;
    const option options[] = {
        {"out", "DIR", "The campaign's folder (campaign-SPEC)", .text = &command.folder},
        {"rounds", "N", "Generate and run N times, each from what the last showed (1)",
         .number = &rounds, 1, 100}};
    const command_line syntax = {
        "campaign SPEC... --driver NAME [options]",
        "Makes cases from the specification's grammar and, with a model, from its prose.\n"
        "Runs them, and has the model analyze the anomalies.\n"
        "The same command resumes a campaign that has stopped.",
        options,
        COUNT_OF(options),
        1,
        SIZE_MAX};
    int status;
    if (!stage_parse(&command, syntax, PIPELINE_OPTIONS | VARIANT_OPTION | ANALYSIS_OPTIONS, argc,
                     argv, &status))
        return status;
    failure why;
    pipeline_end end = {0};
    bool needs_model =
        command.scope.implied || command.variant_name || command.settings.dry_run || rounds > 1;
    bool done = pipeline_open(&command, "campaign", needs_model, &why) &&
                pipeline_run(&command, command.folder, rounds, &end, &why) &&
                conclude(&command, &end, &why);
    if (done && !command.tools.model)
        print_what_a_model_adds(&end);
    free(end.run);
    return stage_close(&command, done, &why);
}
