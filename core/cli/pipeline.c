#include "cli/pipeline.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "stage/evidence.h"
#include "stage/generate.h"
#include "stage/records.h"
#include "stage/steps.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RUN_NAME_DIGITS = 8 };

/* A mistyped name must show before the model is paid. */
static bool check_targets(const stage_command *command, failure *why)
{
    list chosen = {0};
    const char *name = command->tools.driver->calls.name;
    bool known = command->target_names.count ||
                 catalog_add_default_set(&command->known, name, &chosen) ||
                 bad_input(why, "no target for the %s driver; name one with --target", name);
    for (size_t i = 0; known && i < command->target_names.count; i++)
        known = catalog_choose(&command->known, command->target_names.items[i], &chosen, why);
    for (size_t i = 0; known && i < chosen.count; i++) {
        const target *each = chosen.items[i];
        known = strcmp(each->driver_name, name) == 0 ||
                bad_input(why, "--target %s: its driver is %s", each->name, each->driver_name);
    }
    list_free(&chosen, NULL);
    return known;
}

bool pipeline_open(stage_command *command, const char *default_prefix, bool needs_model,
                   failure *why)
{
    needs_model |= model_is_configured(&command->settings);
    if (!stage_open_specs(command, &command->operands, why))
        return false;
    const spec *first = command->scope.specs.items[0];
    char *name = first->rfc ? format_text("%s-rfc%u", default_prefix, first->rfc)
                            : format_text("%s-%s", default_prefix, first->name);
    if (!command->folder)
        command->folder = arena_copy(&command->texts, name, strlen(name));
    char *answers = format_text("%s/prompts", command->folder);
    if (needs_model && !command->settings.answers_folder)
        command->settings.answers_folder = arena_copy(&command->texts, answers, strlen(answers));
    free(answers);
    free(name);
    return stage_open(command, NULL, needs_model, why) && check_targets(command, why);
}

static void add_option(list *words, const char *option_name, const char *value)
{
    if (value) {
        list_add(words, option_name);
        list_add(words, value);
    }
}

static void add_each(list *words, const char *option_name, const list *values)
{
    for (size_t i = 0; i < values->count; i++)
        add_option(words, option_name, values->items[i]);
}

/* A run is named for its cases and targets, so that other cases never resume it. */
static char *run_folder_for(const stage_command *command, const char *folder, const char *kind,
                            const json_t *cases)
{
    buffer identity = {0};
    json_add(&identity, cases);
    for (size_t i = 0; i < command->target_names.count; i++)
        buffer_format(&identity, "\n%s", (char *)command->target_names.items[i]);
    digest_text name = digest_hex(digest_of(identity.data, identity.size), RUN_NAME_DIGITS);
    buffer_free(&identity);
    return format_text("%s/%s-%s", folder, kind, name.text);
}

static bool run_is_finished(const char *run)
{
    run_folder folder;
    failure unfinished;
    bool finished = run_open_finished(&folder, run, &unfinished);
    run_folder_close(&folder);
    return finished;
}

/* With a `time`, in seconds, the cases are the seeds of a search. */
static bool run_cases(const stage_command *command, const char *suite, const char *run,
                      const char *time, failure *why)
{
    list words = {0};
    const char *const fixed[] = {time ? "explore" : "run", "--out", run, "--resume"};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        list_add(&words, fixed[i]);
    add_option(&words, "--time", time);
    for (size_t i = 0; time && i < command->scope.specs.count; i++)
        add_option(&words, "--grammar", ((spec *)command->scope.specs.items[i])->path);
    add_option(&words, "--jobs", command->engine_jobs);
    add_each(&words, "--target", &command->target_names);
    add_each(&words, "--target-path", &command->known.target_paths);
    add_each(&words, "--driver-path", &command->known.driver_paths);
    list_add(&words, "--");
    list_add(&words, suite);
    list_add(&words, NULL);
    int status = (time ? command_explore : command_run)((int)words.count - 1, (char **)words.items);
    list_free(&words, NULL);
    if (status != STATUS_DONE)
        failure_set(why, status, "the run had trouble; the same command goes on from what it gave");
    return status == STATUS_DONE;
}

static bool link_to_run(const char *folder, const char *name, const char *run, failure *why)
{
    char *link = format_text("%s/%s", folder, name);
    unlink(link);
    bool linked = symlink(strrchr(run, '/') + 1, link) == 0 ||
                  setup_failed(why, "cannot make the link %s: %s", link, strerror(errno));
    free(link);
    return linked;
}

/* The report's coverage needs the constraints that got no case. */
static bool complete_run(const char *folder, const char *run, const json_t *constraints,
                         failure *why)
{
    char *copy = format_text("%s/constraints.jsonl", run);
    bool copied = !json_array_size(constraints) || records_write(copy, constraints, why);
    free(copy);
    return copied && link_to_run(folder, "run", run, why);
}

/* What the rounds of one campaign share. */
typedef struct {
    const char *folder;
    json_t *constraints, *changes; /* the second, by the second reading */
} progress;

static bool add_models_cases(stage_tools *tools, const progress *so_far, const char *earlier_run,
                             json_t *cases, const char *suite, failure *why)
{
    size_t earlier;
    if (!step_generate(tools, so_far->constraints, earlier_run, cases, &earlier, suite, why))
        return false;
    if (!stage_is_complete(tools) || json_array_size(cases) == earlier || !goes_beyond(tools))
        return true;
    char *log = format_text("%s/review.jsonl", so_far->folder);
    bool done = step_review(tools, cases, earlier, so_far->changes, suite, why) &&
                (is_dry_run(tools) || records_write(log, so_far->changes, why));
    free(log);
    return done;
}

/* Replaces end->run, the round before, with this round's. The grammar's cases teach the model
 * nothing, so they wait for the last. */
static bool take_round(stage_command *command, const progress *so_far, bool is_last,
                       pipeline_end *end, failure *why)
{
    stage_tools *tools = &command->tools;
    const char *folder = so_far->folder;
    char *suite = format_text("%s/cases.jsonl", folder);
    json_t *cases = json_array();
    bool done = !end->constraints || add_models_cases(tools, so_far, end->run, cases, suite, why);
    if (done && (is_last || !json_array_size(cases)) && stage_is_complete(tools) &&
        goes_beyond(tools)) {
        end->is_final = true;
        done = step_grammar(tools, &command->scope, cases, suite, why);
    }
    free(end->run);
    end->cases = json_array_size(cases);
    end->run = done && stage_is_complete(tools) && end->cases
                   ? run_folder_for(command, folder, "run", cases)
                   : NULL;
    if (end->run && is_dry_run(tools) && !run_is_finished(end->run)) {
        puts("The cases have not been run, so the calls that depend on the run are not counted.");
        free(end->run);
        end->run = NULL;
    }
    if (end->run && !is_dry_run(tools))
        done = (run_is_finished(end->run) || run_cases(command, suite, end->run, NULL, why)) &&
               complete_run(folder, end->run, so_far->constraints, why);
    json_decref(cases);
    free(suite);
    return done;
}

/* The constraints are not known yet, so the sentences with a keyword stand in for them. */
static bool estimate_generation(const stage_command *command, failure *why)
{
    stage_tools tools = command->tools;
    model_usage before = tools.model->usage, *usage = &tools.model->usage;
    json_t *stand_ins = json_array(), *cases = json_array();
    extraction_counts extracted;
    generation_counts generated;
    tools.model = NULL;
    bool done = extract_constraints(&tools, &command->scope, stand_ins, &extracted, why);
    tools.model = command->tools.model;
    done = done && generate_cases(&tools, stand_ins, NULL, cases, &generated, why);
    if (usage->pending > before.pending)
        printf(
            "If each of the %zu sentences with an RFC 2119 keyword became a constraint, generation "
            "would add %zu calls and about %zu prompt tokens.\n",
            json_array_size(stand_ins), usage->pending - before.pending,
            usage->pending_tokens - before.pending_tokens);
    puts("The later stages depend on replies, so only extraction is counted.");
    *usage = before;
    json_decref(cases);
    json_decref(stand_ins);
    return done;
}

/* With no model nothing is extracted, but the count tells what is missed. */
static bool count_keyword_sentences(stage_command *command, pipeline_end *end, failure *why)
{
    json_t *sentences = json_array();
    extraction_counts counts;
    bool done = extract_constraints(&command->tools, &command->scope, sentences, &counts, why);
    end->keyword_sentences = json_array_size(sentences);
    json_decref(sentences);
    return done;
}

bool pipeline_run(stage_command *command, const char *folder, size_t rounds, pipeline_end *end,
                  failure *why)
{
    *end = (pipeline_end){0};
    stage_tools *tools = &command->tools;
    char *path = format_text("%s/constraints.jsonl", folder);
    progress so_far = {folder, json_array(), json_array()};
    bool done = (is_dry_run(tools) || folder_make(folder, why)) &&
                (tools->model ? step_extract(tools, &command->scope, so_far.constraints, path, why)
                              : count_keyword_sentences(command, end, why));
    end->constraints = json_array_size(so_far.constraints);
    bool goes_on = done && stage_is_complete(tools);
    if (done && !stage_is_complete(tools) && is_dry_run(tools) && tools->variant.constraints_first)
        done = estimate_generation(command, why);
    for (size_t round = 1; goes_on && round <= rounds; round++) {
        done = take_round(command, &so_far, round == rounds, end, why);
        goes_on = done && end->run && !end->is_final;
    }
    json_decref(so_far.changes);
    json_decref(so_far.constraints);
    free(path);
    return done;
}

bool pipeline_search(stage_command *command, size_t seconds, pipeline_end *end, failure *why)
{
    const char *folder = command->folder;
    char *time = format_text("%zu", seconds), *suite = format_text("%s/cases.jsonl", folder);
    json_t *origin =
        json_pack("[ss]", time, end->run ? strrchr(end->run, '/') : command->driver_name);
    end->search = run_folder_for(command, folder, "search", origin);
    bool is_finished = run_is_finished(end->search), done = true;
    if (!is_dry_run(&command->tools)) {
        done = (is_finished ||
                ((end->run || records_write(suite, command->tools.driver->controls, why)) &&
                 run_cases(command, suite, end->search, time, why))) &&
               link_to_run(folder, "search", end->search, why);
    } else if (!is_finished) {
        puts("The search has not been made, so the calls for its findings are not counted.");
        free(end->search);
        end->search = NULL;
    }
    json_decref(origin);
    free(suite);
    free(time);
    return done;
}
