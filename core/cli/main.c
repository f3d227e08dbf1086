#include "base/error.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "engine/guard.h"

#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *job;
} commands[] = {
    {"run", command_run, "Run suites on targets, and print the findings"},
    {"explore", command_explore, "Mutate a suite's cases, and find what nobody wrote a case for"},
    {"send", command_send, "Send one case to targets, and show their answers side by side"},
    {"replay", command_replay, "Run one case or finding again on one fresh target"},
    {"report", command_report, "Write a run's page, JUnit file and bug-report drafts"},
    {"diff", command_diff, "Say what is new, fixed and changed between two runs"},
    {"minimize", command_minimize, "Find the least change to an ordinary case that shows a fault"},
    {"merge", command_merge, "Join the shards of one run"},
    {"grammar", command_grammar, "Make cases on both sides of a specification's ABNF rules"},
    {"campaign", command_campaign, "Take a specification to findings, with or without a model"},
    {"sections", command_sections, "List a specification's sections"},
    {"extract", command_extract, "Pick the constraints out of a specification"},
    {"generate", command_generate, "Have a model write cases for constraints"},
    {"review", command_review, "Have a model check what cases expect"},
    {"analyze", command_analyze, "Have a model score a run's anomalies"},
    {"ablation", command_ablation, "Compare the variants of the method"},
    {"targets", command_targets, "List, describe, check, build and start targets"},
    {"drivers", command_drivers, "List, show, start and check drivers"},
    {"doctor", command_doctor, "Say what this machine lacks"},
};

static void print_usage(FILE *out)
{
    fputs("Usage: cornercase COMMAND [--help]\n\n"
          "Finds where protocol implementations break at the edges of their RFCs.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i].name, commands[i].job);
}

static bool is_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return true;
    return false;
}

static void *allocate_for_json(size_t size)
{
    return reallocate(NULL, size, 1);
}

int main(int argc, char **argv)
{
    json_set_alloc_funcs(allocate_for_json, free);
    json_object_seed(0);
    /* A full disk or a file size limit is then an error that a write reports. */
    signal(SIGXFSZ, SIG_IGN);
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    static char help_option[] = "--help";
    if (argc > 2 && strcmp(argv[1], "help") == 0 && is_command(argv[2])) {
        argv[1] = argv[2];
        argv[2] = help_option;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i].name) != 0)
            continue;
        int status = commands[i].run(argc - 1, argv + 1);
        return guard_stopped_run() ? STATUS_BAD_INPUT : status;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("cornercase " CORNERCASE_VERSION);
        return STATUS_DONE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        print_usage(stdout);
        return STATUS_DONE;
    }
    failure why;
    failure_set(&why, STATUS_BAD_INPUT, "unknown command \"%s\"; see `cornercase --help`", argv[1]);
    return failure_report(&why);
}
