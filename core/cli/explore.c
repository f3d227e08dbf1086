#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/shard.h"
#include "explore/preview.h"
#include "explore/search.h"
#include "grammar/literals.h"
#include "report/progress.h"
#include "run/files.h"
#include "spec/library.h"

#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 60, DEFAULT_SEED = 1, LOG_MICROSECONDS = 10000000 };

#define NO_SEED SIZE_MAX

typedef struct {
    launch common;
    size_t seed, printed;
    bool no_feedback;
    list grammars;
    json_t *tokens;
} explore_command;

/* A log has no line to write over, so it gets one now and then. */
static void show_progress(const char *phase, const run_record *so_far)
{
    static uint64_t logged_at;
    const run_counts *counts = &so_far->counts;
    char *text =
        so_far->search.milliseconds
            ? format_text("%s: %zu tried, %zu a second, %zu behaviour%s, %zu finding%s, %zu s",
                          phase, counts->tried, record_search_rate(so_far), counts->behaviours,
                          plural(counts->behaviours), counts->findings, plural(counts->findings),
                          so_far->search.milliseconds / 1000)
            : format_text("%s: %zu of %zu cases", phase, counts->cases_run, counts->seeds);
    progress_show(text);
    logged_at = logged_at ? logged_at : now_microseconds();
    if (!isatty(STDERR_FILENO) && now_microseconds() - logged_at > LOG_MICROSECONDS) {
        logged_at = now_microseconds();
        fprintf(stderr, "%s\n", text);
    }
    free(text);
}

static void show_notice(const char *text)
{
    progress_clear();
    print_safely(stderr, text);
    fputc('\n', stderr);
}

static void show_finding(const json_t *found)
{
    char *text = format_text("Found, score %lld: %s", json_integer_at(found, "score", 0),
                             json_text_at(found, "title", ""));
    show_notice(text);
    free(text);
}

static bool conduct(const run_order *order, void *tokens, failure *why)
{
    return search_run(order, tokens, &(search_audience){show_progress, show_finding, show_notice},
                      why);
}

static bool read_grammars(explore_command *self, failure *why)
{
    spec_library library = {.takes_plain_text = true};
    const spec *document = NULL;
    size_t read = 0;
    for (; read < self->grammars.count &&
           (document = library_open(&library, self->grammars.items[read], why));
         read++)
        grammar_add_literals(document, self->tokens);
    library_free(&library);
    return read == self->grammars.count;
}

/* They stay with the folder, so that --resume needs no specification. */
static bool keep_tokens(explore_command *self, failure *why)
{
    char *path = run_file(&self->common.run, RUN_TOKENS);
    json_t *stored = NULL;
    bool good = true;
    if (self->grammars.count) {
        stored = json_pack("{sO}", "tokens", self->tokens);
        good = json_write_file(path, stored, why);
    } else if (is_file(path)) {
        good = (stored = json_read_file(path, why));
        json_array_extend(self->tokens, json_object_get(stored, "tokens"));
    }
    json_decref(stored);
    free(path);
    return good;
}

static size_t seed_of_shard(size_t seed, size_t shard)
{
    return shard > 1 ? scramble(scramble(seed) + shard) >> 32 : seed;
}

/* A new limit takes the place of the old one: --cases counts from the start, --time from now. */
static bool take_up_limits(explore_command *self, failure *why)
{
    const run_search *wanted = &self->common.search;
    run_search *recorded = &self->common.run.record.search;
    if ((self->seed != NO_SEED &&
         seed_of_shard(self->seed, self->common.shard) != recorded->seed) ||
        (self->no_feedback && recorded->feedback))
        return bad_input(why,
                         "%s was begun with another --seed, or with feedback; see its run.json",
                         self->common.out);
    size_t spent = recorded->milliseconds / 1000;
    if (wanted->cases || wanted->time) {
        recorded->cases = wanted->cases;
        recorded->time = wanted->time ? spent + wanted->time : 0;
    }
    if (!recorded->cases && !recorded->time)
        recorded->time = spent + DEFAULT_SECONDS;
    return true;
}

static bool choose_seed(explore_command *self, failure *why)
{
    launch *common = &self->common;
    if (common->shard_text &&
        !shard_parse(common->shard_text, &common->shard, &common->shard_count, why))
        return false;
    common->search.seed =
        seed_of_shard(self->seed == NO_SEED ? DEFAULT_SEED : self->seed, common->shard);
    common->search.feedback = !self->no_feedback;
    return true;
}

static bool print_mutants(explore_command *self, failure *why)
{
    choice *chosen = &self->common.chosen;
    if (!chosen->suites.count && chosen->cases.default_driver)
        list_add(&chosen->suites, chosen->cases.default_driver);
    bool good = (chosen->suites.count || bad_input(why, "name a suite to take the seeds from")) &&
                catalog_load(&chosen->known, NULL, why) && choose_named_targets(chosen, why) &&
                choose_cases(chosen, why);
    progress_clear();
    return good && preview_mutants(&chosen->cases.plans, self->tokens, self->common.search.seed,
                                   self->printed, stdout, why);
}

static int explore(explore_command *self)
{
    failure why;
    if (!choose_seed(self, &why) || !read_grammars(self, &why))
        return failure_report(&why);
    if (self->printed)
        return print_mutants(self, &why) ? STATUS_DONE : failure_report(&why);
    if (!launch_prepare(&self->common, &why) || !take_up_limits(self, &why) ||
        !keep_tokens(self, &why))
        return failure_report(&why);
    /* The search reads its seeds from the folder. */
    intake_drop_plans(&self->common.chosen.cases);
    return launch_execute(&self->common, conduct, self->tokens);
}

int command_explore(int argc, char **argv)
{
    explore_command self = {.seed = NO_SEED, .tokens = json_array()};
    launch_init(&self.common);
    run_search *search = &self.common.search;
    search->is_on = true;
    const option options[] = {
        {"time", "SECONDS", "Search for this long, once the seeds have run (default: 60)",
         .number = &search->time, .least = 1, .most = 100000000},
        {"cases", "N", "Try this many mutants", .number = &search->cases, .least = 1,
         .most = INT64_MAX / 1000},
        {"seed", "N", "The same seed and --cases give the same cases (default: 1)",
         .number = &self.seed, .most = INT64_MAX},
        {"no-feedback", NULL, "Mutate only the seeds, not the cases that were kept",
         .flag = &self.no_feedback},
        {"grammar", "SPEC", "Also use the words of this specification's ABNF; repeatable",
         .texts = &self.grammars},
        {"allow-address", NULL, "Search a server that is already running, which may break",
         .flag = &search->allow_address},
        {"print", "N", "Only print N mutants of the seeds, as a suite", .number = &self.printed,
         .least = 1, .most = 100000000},
        LAUNCH_OPTIONS(self.common,
                       "Search with the Ith of N seeds; `auto` asks Slurm or Kubernetes"),
    };
    command_line syntax = {
        "explore [SUITE...] [options]",
        "Mutates a suite's cases, keeps those that make the targets do something new, and\n"
        "shrinks each new disagreement to a finding. What the suite shows is not reported.",
        options,
        COUNT_OF(options),
        0,
        SIZE_MAX};
    int status;
    if (parse_command_line(&syntax, argc, argv, &self.common.chosen.suites, &status))
        status = explore(&self);
    launch_free(&self.common);
    list_free(&self.grammars, NULL);
    json_decref(self.tokens);
    return status;
}
