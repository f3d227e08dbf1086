#include "cli/targets_check.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/places.h"
#include "base/text.h"
#include "case/expect.h"
#include "case/test_case.h"
#include "engine/pass.h"
#include "report/progress.h"
#include "triage/controls.h"
#include "triage/wording.h"

#include <stdlib.h>
#include <string.h>

enum { ANSWER_SIZE = 400 };

typedef struct {
    size_t passed, failed;
} tally;

static void print_control(const job *control, tally *count)
{
    const result *given = &control->results[0];
    if (given->kind == OUTCOME_NONE)
        return;
    json_t *answer = result_to_json(given);
    const json_t *expect = control->plan->expect;
    bool skipped = given->kind == OUTCOME_UNSUPPORTED;
    bool good = expect ? expect_allows(expect, given->kind, json_object_get(answer, "observation"))
                       : given->kind == OUTCOME_ANSWERED;
    count->passed += good;
    count->failed += !good && !skipped;
    char *id = case_id(control->plan->test_case);
    buffer line = {0};
    buffer_format(&line, "%-8s %s: ", good ? "ok" : skipped ? "skipped" : "WRONG", id);
    add_answer(&line, answer);
    shorten_text(&line, ANSWER_SIZE);
    if (!good && given->notes)
        buffer_format(&line, " %.300s", given->notes);
    if (!good && !skipped && expect) {
        buffer_add_text(&line, "; expected ");
        add_expectation(&line, expect);
    }
    print_lines(stdout, "  ", line.data, line.size);
    buffer_free(&line);
    free(id);
    json_decref(answer);
}

static bool awaits_its_start(const target *described)
{
    for (size_t i = 0; i < described->role_count; i++)
        if (described->roles[i].probe_stream || described->roles[i].probe_datagram)
            return true;
    size_t i;
    json_t *process;
    json_array_foreach (json_object_get(described->description, "processes"), i, process)
        if (json_object_get(process, "ready") || json_object_get(process, "role"))
            return true;
    return !json_array_size(json_object_get(described->description, "processes"));
}

static bool print_checks(fleet *one, const list *controls, failure *why)
{
    tally count = {0};
    const fleet_member *member = &one->members[0];
    char *title =
        format_text("%s %s", member->target->name, member->version ? member->version : "");
    print_lines(stdout, "", title, strlen(title) - !member->version);
    free(title);
    for (size_t i = 0; i < controls->count; i++)
        print_control(controls->items[i], &count);
    if (!awaits_its_start(member->target))
        puts("  With no \"probe\" or \"ready\" in target.json, cases do not wait for the server to "
             "start.");
    fflush(stdout);
    const failure *fault = fleet_fault(one, 0);
    if (fault)
        return setup_failed(why, "%s", fault->message);
    if (count.failed)
        return setup_failed(why, "%zu control case%s went wrong. The end of its log:\n%s",
                            count.failed, plural(count.failed), last_lines(fleet_log(one, 0), 15));
    return count.passed ||
           setup_failed(why, "it supports none of the control cases, so nothing was checked");
}

/* A running server cannot be given the controls' set-ups, and the ping needs none. */
static bool run_ping(fleet *one, const roster *names, list *controls, failure *why)
{
    const fleet_member *member = &one->members[0];
    if (member->target->kind != TARGET_ADDRESS || !member->driver->ping)
        return true;
    job *ping = job_new(names, member->driver->ping, NULL, why);
    if (!ping)
        return false;
    list_add(controls, ping);
    pass_run_list(one, (run_mode){.proving = true}, &(list){(void *[]){ping}, 1, 1});
    return true;
}

static bool check_one(catalog *known, target *chosen, failure *why)
{
    fleet *one =
        fleet_open(&(list){(void *[]){chosen}, 1, 1}, &known->drivers, 1, 1, &known->images, why);
    progress_clear();
    roster names = {&known->drivers, 1, {chosen->name}, {chosen->driver_name}};
    list controls = {0};
    bool good = one && controls_run(one, &names, (run_mode){0}, &controls, why) &&
                run_ping(one, &names, &controls, why) &&
                (interrupted() || print_checks(one, &controls, why));
    fleet_close(one);
    list_free(&controls, job_free);
    return good || failed_at(why, "the target %s: ", chosen->name);
}

static void print_next_step(const catalog *known, const target *checked)
{
    char *suite = format_text("drivers/%s/suite", checked->driver_name);
    char *path = bundled_path(suite);
    buffer line = {0};
    buffer_add_text(&line, "Next: cornercase run ");
    if (!is_folder(path))
        buffer_add_text(&line, "CASES.jsonl --driver ");
    add_shell_word(&line, checked->driver_name);
    for (size_t i = 0; i < known->driver_paths.count; i++) {
        buffer_add_text(&line, " --driver-path ");
        add_shell_word(&line, known->driver_paths.items[i]);
    }
    for (size_t i = 0; i < known->target_paths.count; i++) {
        buffer_add_text(&line, " --target-path ");
        add_shell_word(&line, known->target_paths.items[i]);
    }
    buffer_add_text(&line, " --target ");
    add_shell_word(&line, checked->name);
    print_lines(stdout, "", line.data, line.size);
    buffer_free(&line);
    free(path);
    free(suite);
}

bool targets_check(catalog *known, list *chosen, failure *why)
{
    if (!chosen->count)
        return bad_input(why, "`targets check` takes the names or folders of targets");
    catch_interrupts();
    bool good = true;
    for (size_t i = 0; i < chosen->count && !interrupted(); i++) {
        failure latest;
        if (check_one(known, chosen->items[i], &latest))
            continue;
        if (!good)
            failure_report(why);
        *why = latest;
        good = false;
    }
    if (interrupted())
        failure_set(why, STATUS_INTERRUPTED, "interrupted");
    else if (good && chosen->count == 1)
        print_next_step(known, chosen->items[0]);
    return good && !interrupted();
}
