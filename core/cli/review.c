#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/stage_command.h"
#include "stage/records.h"
#include "stage/steps.h"

static void print_change(const json_t *change)
{
    buffer text = {0};
    json_add_plain(&text, json_object_get(change, "test_id"));
    buffer_format(&text, " %s: %s", json_text_at(change, "change", ""),
                  json_text_at(change, "reason", ""));
    print_safely(stdout, text.data);
    putchar('\n');
    buffer_free(&text);
}

int command_review(int argc, char **argv)
{
    stage_command command = {0};
    const char *out = NULL;
    const option options[] = {{"out", "FILE", "Where the cases go", .text = &out},
                              SPEC_OPTION(command)};
    const command_line syntax = {
        "review CASES --driver NAME --out FILE [options]",
        "Has a model hold each case's expect against the specification, and widen or drop it.",
        options,
        COUNT_OF(options),
        1,
        1};
    unsigned groups = RFC_OPTIONS | MODEL_OPTIONS | DRIVER_OPTION;
    int status;
    if (!stage_parse(&command, syntax, groups, argc, argv, &status))
        return status;
    failure why;
    json_t *cases = json_array(), *changes = json_array();
    bool done = stage_check_output(&command, out, &why) && stage_open(&command, NULL, true, &why) &&
                stage_open_specs(&command, &command.spec_files, &why) &&
                cases_read(command.operands.items[0], command.tools.driver, cases, &why) &&
                step_review(&command.tools, cases, 0, changes, out, &why);
    for (size_t i = 0; done && i < json_array_size(changes); i++)
        print_change(json_array_get(changes, i));
    json_decref(changes);
    json_decref(cases);
    return stage_close(&command, done, &why);
}
