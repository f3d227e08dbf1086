#include "cli/stage_command.h"

#include "base/files.h"
#include "base/memory.h"
#include "cli/reporting.h"
#include "report/recipe.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MANY_TOKENS 1000000000000U

static void release(stage_command *command)
{
    model_close(&command->model);
    json_decref(command->tools.general_rules);
    library_free(&command->library);
    list_free(&command->scope.specs, NULL);
    list_free(&command->scope.sections, NULL);
    catalog_free(&command->known);
    list_free(&command->target_names, NULL);
    list_free(&command->spec_files, NULL);
    list_free(&command->operands, NULL);
    arena_free(&command->texts);
}

bool stage_parse(stage_command *command, command_line syntax, unsigned groups, int argc,
                 char **argv, int *status)
{
    model_settings *set = &command->settings;
    command->analysis.threshold = DEFAULT_THRESHOLD;
    const struct {
        unsigned group;
        option option;
    } shared[] = {
        {DRIVER_OPTION,
         {"driver", "NAME", "The driver whose cases are wanted", .text = &command->driver_name}},
        {SCOPE_OPTIONS,
         {"section", "NUMBER", "Only this section and those under it (repeatable)",
          .texts = &command->scope.sections}},
        {SCOPE_OPTIONS,
         {"implied", NULL, "Also ask for constraints that the text only implies",
          .flag = &command->scope.implied}},
        {VARIANT_OPTION,
         {"variant", "NAME", "One of the paper's methods: base, s, sc, sr, cr or scr",
          .text = &command->variant_name}},
        {ANALYSIS_OPTIONS,
         {"all", NULL, "Analyze every anomaly, not one for each finding",
          .flag = &command->analysis.all}},
        {ANALYSIS_OPTIONS,
         {"threshold", "N", "The confidence that triage asks for (8)",
          .number = &command->analysis.threshold, 0, 10}},
        {RUN_OPTIONS,
         {"target", "NAME", "Run on this target, not the driver's default set (repeatable)",
          .texts = &command->target_names}},
        {RUN_OPTIONS, {"jobs", "N", "As for run", .text = &command->engine_jobs}},
        {ANALYSIS_OPTIONS | RUN_OPTIONS, TARGET_PATH_OPTION(command->known)},
        {RFC_OPTIONS,
         {"rfc-dir", "DIR", "Look here first for rfcNNNN.txt", .text = &command->library.folder}},
        {RFC_OPTIONS, {"offline", NULL, "Fetch no RFC", .flag = &command->library.offline}},
        {MODEL_OPTIONS,
         {"provider", "NAME", "openai, anthropic, llama.cpp, ollama, vllm or files",
          .text = &set->provider}},
        {MODEL_OPTIONS, {"model", "NAME", "The model's name at the provider", .text = &set->name}},
        {MODEL_OPTIONS,
         {"effort", "LEVEL",
          "How much the model reasons: none, minimal, low, medium, high, xhigh or max",
          .text = &set->effort}},
        {MODEL_OPTIONS,
         {"base-url", "URL", "The provider's address, if not its usual one",
          .text = &set->base_url}},
        {MODEL_OPTIONS,
         {"answers", "DIR", "The folder of prompts and answers, for --provider files",
          .text = &set->answers_folder}},
        {MODEL_OPTIONS,
         {"dry-run", NULL, "Count the calls and tokens, and ask nothing", .flag = &set->dry_run}},
        {MODEL_OPTIONS,
         {"ask-new", NULL, "Pay for the prompts that replies stored by version 0.1.0 leave open",
          .flag = &set->ask_new}},
        {MODEL_OPTIONS,
         {"max-tokens-total", "N", "Stop before using more tokens than this",
          .number = &set->max_tokens_total, 1, MANY_TOKENS}},
        {MODEL_OPTIONS,
         {"max-reply-tokens", "N", "The limit on one reply and its reasoning (32000)",
          .number = &set->max_reply_tokens, 1, MANY_TOKENS}},
        {MODEL_OPTIONS,
         {"context-tokens", "N", "The model's context; longer prompts are split ahead",
          .number = &set->context_tokens, 1, MANY_TOKENS}},
        {MODEL_OPTIONS,
         {"small-batches", NULL, "Ask about one section or five constraints at a time; costs more",
          .flag = &command->tools.small_batches}},
        {MODEL_OPTIONS,
         {"model-jobs", "N", "Calls in flight (4; 1 for llama.cpp and ollama)",
          .number = &set->jobs, 1, 256}},
        {MODEL_OPTIONS,
         {"attempts", "N", "Tries of a call that fails in passing (5)", .number = &set->attempts, 1,
          100}},
        {MODEL_OPTIONS,
         {"model-timeout", "SECONDS", "The limit on one call (1800)",
          .number = &set->timeout_seconds, 1, 86400}},
        {MODEL_OPTIONS,
         {"no-schema", NULL, "Send no response_format, for a server that refuses it",
          .flag = &set->no_schema}},
        {MODEL_OPTIONS,
         {"reply-cache", "DIR", "Keep replies here, not in the user's cache",
          .text = &set->cache_folder}},
        {MODEL_OPTIONS,
         {"prompts", "DIR", "Prompt files that replace the bundled ones",
          .text = &command->tools.prompt_folder}},
        {DRIVER_OPTION, DRIVER_PATH_OPTION(command->known)},
    };
    option *options = allocate((syntax.option_count + COUNT_OF(shared)) * sizeof *options);
    for (size_t i = 0; i < syntax.option_count; i++)
        options[i] = syntax.options[i];
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (shared[i].group & groups)
            options[syntax.option_count++] = shared[i].option;
    syntax.options = options;
    bool goes_on = parse_command_line(&syntax, argc, argv, &command->operands, status);
    free(options);
    if (!goes_on)
        release(command);
    /* Results and progress go to different streams, and must keep their order in a log. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    return goes_on;
}

/* A set-up that cannot be filled in is left out. */
static void write_set_up(buffer *out, const target *described, const cc_plan *plan)
{
    recipe made;
    failure unfilled;
    if (recipe_make(&made, described, plan, "/srv", &unfilled))
        buffer_add_text(out, buffer_text(&made.script));
    recipe_free(&made);
}

bool stage_open(stage_command *command, const run_folder *run, bool needs_model, failure *why)
{
    stage_tools *tools = &command->tools;
    tools->library = &command->library;
    tools->general_rules = json_object();
    tools->write_set_up = write_set_up;
    tools->targets = &command->known.targets;
    if (!command->driver_name)
        return bad_input(why, "--driver is required; `cornercase drivers` lists the names");
    if (tools->prompt_folder && !is_folder(tools->prompt_folder))
        return bad_input(why, "--prompts %s: no such folder", tools->prompt_folder);
    if (!variant_named(command->variant_name, &tools->variant, why) ||
        !catalog_load(&command->known, run, why) ||
        !(tools->driver = driver_named(&command->known.drivers, command->driver_name, why)))
        return false;
    if (!needs_model && !model_is_configured(&command->settings))
        return true;
    if (!model_open(&command->model, &command->settings, why))
        return false;
    tools->model = &command->model;
    return true;
}

bool stage_open_specs(stage_command *command, const list *names, failure *why)
{
    list *specs = &command->scope.specs;
    for (size_t i = 0; i < names->count; i++) {
        const spec *document = library_open(&command->library, names->items[i], why);
        if (!document)
            return false;
        for (size_t j = 0; j < specs->count; j++)
            if (strcmp(((spec *)specs->items[j])->name, document->name) == 0)
                return bad_input(why, "two of the specifications are named %s", document->name);
        list_add(specs, document);
    }
    return true;
}

bool stage_check_output(const stage_command *command, const char *path, failure *why)
{
    if (!path)
        return command->settings.dry_run || bad_input(why, "--out FILE is required");
    char *copy = copy_text(path);
    bool writable =
        access(dirname(copy), W_OK) == 0 || bad_input(why, "--out %s: %s", path, strerror(errno));
    free(copy);
    return writable && (!is_folder(path) || bad_input(why, "--out %s: is a folder", path));
}

bool stage_analyze(stage_command *command, const run_folder *run, size_t constraints, failure *why)
{
    return analyze_run(&command->tools, run, &command->analysis, constraints, why) &&
           (command->settings.dry_run || rewrite_reports(run->path, &command->known.drivers, why));
}

int stage_close(stage_command *command, bool done, const failure *why)
{
    const stage_tools *tools = &command->tools;
    int status = STATUS_DONE;
    if (tools->model && (done || tools->model->usage.calls))
        model_print_usage(tools->model);
    if (tools->model && tools->failed_batches)
        printf("Batches given up, with the causes above: %zu. The output lacks them; %s.\n",
               tools->failed_batches,
               tools->model->provider ? "the same command asks for them again"
                                      : "mend their answer files, and run it again");
    if (!done)
        status = failure_report(why);
    else if (!stage_is_complete(tools) && !command->settings.dry_run)
        status = STATUS_UNFINISHED;
    else if (tools->failed_batches && !command->settings.dry_run)
        status = tools->answered_batches ? STATUS_UNFINISHED : STATUS_SETUP;
    release(command);
    return status;
}
