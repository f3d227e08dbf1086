#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/pipeline.h"
#include "stage/evidence.h"

#include <stdint.h>
#include <stdlib.h>

enum { SECONDS_WITHOUT_MODEL = 60, MAX_SECONDS = 7 * 24 * 3600 };

static void print_what_a_model_adds(const pipeline_end *end)
{
    printf(
        "No model was used. With --provider, one would write cases for the rules in prose (%zu "
        "sentence%s here with an RFC 2119 keyword), and give a second opinion on each finding.\n",
        end->keyword_sentences, plural(end->keyword_sentences));
}

static bool analyze_if_made(stage_command *command, const char *path, size_t constraints,
                            failure *why)
{
    run_folder run = {0};
    bool done =
        !path || !command->tools.model ||
        (run_open_finished(&run, path, why) && stage_analyze(command, &run, constraints, why));
    run_folder_close(&run);
    return done;
}

static bool conclude(stage_command *command, size_t seconds, pipeline_end *end, failure *why)
{
    const stage_tools *tools = &command->tools;
    bool has_no_cases = !end->cases && stage_is_complete(tools);
    if (has_no_cases)
        printf("%s, so %s.\n",
               tools->model ? "The model gave no usable case"
                            : "This text has no grammar rule that the driver can test",
               seconds ? "the search starts from the driver's ordinary cases"
                       : "there is nothing to run");
    if (!analyze_if_made(command, end->run, end->constraints, why) ||
        (seconds && (end->run || has_no_cases) &&
         !(pipeline_search(command, seconds, end, why) &&
           analyze_if_made(command, end->search, 0, why))))
        return false;
    if (end->run && !is_dry_run(tools))
        printf("The run %s in %s/run.\n",
               tools->model && stage_is_complete(tools) ? "and its analysis are" : "is",
               command->folder);
    if (end->search && !is_dry_run(tools))
        printf("What the search found is in %s/search.\n", command->folder);
    return true;
}

int command_campaign(int argc, char **argv)
{
    stage_command command = {0};
    size_t rounds = 1, seconds = SIZE_MAX;
    const option options[] = {
        {"out", "DIR", "The campaign's folder (campaign-SPEC)", .text = &command.folder},
        {"rounds", "N", "Generate and run N times, each from what the last showed (1)",
         .number = &rounds, 1, 100},
        {"explore", "SECONDS", "End with a search from all the cases (0; with no model, 60)",
         .number = &seconds, 0, MAX_SECONDS}};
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
                pipeline_run(&command, command.folder, rounds, &end, &why);
    if (seconds == SIZE_MAX)
        seconds = command.tools.model ? 0 : SECONDS_WITHOUT_MODEL;
    done = done && conclude(&command, seconds, &end, &why);
    if (done && !command.tools.model)
        print_what_a_model_adds(&end);
    free(end.search);
    free(end.run);
    return stage_close(&command, done, &why);
}
