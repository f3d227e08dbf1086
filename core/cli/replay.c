#include "base/bytes.h"
#include "base/files.h"
#include "base/text.h"
#include "case/test_case.h"
#include "cli/commands.h"
#include "cli/solo.h"
#include "report/dossier.h"
#include "report/pcap.h"
#include "report/transcript.h"
#include "triage/wording.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    const char *target_name, *capture_path;
    bool hex, hold;
    run_mode mode;
    catalog known;
    run_folder run;
    json_t *finding; /* if the id named one */
    json_t *test_case;
    json_t *recorded; /* the run's result, or NULL */
} replay;

static bool find_case(replay *self, const char *id, failure *why)
{
    if (!run_finding_find(&self->run, id, &self->finding, why))
        return false;
    self->test_case = json_incref(json_object_get(self->finding, "lead"));
    return self->test_case ||
           (run_file_find(&self->run, RUN_CASES, "test_id", id, &self->test_case, why) &&
            (self->test_case ||
             bad_input(why, "%s has no case or finding \"%s\"", self->run.path, id)));
}

static const target *choose_target(replay *self, failure *why)
{
    roster ran_on = record_roster(&self->run.record, NULL);
    const char *name = self->target_name;
    if (!name)
        name = json_string_value(json_array_get(json_object_get(self->finding, "differing"), 0));
    if (!name && ran_on.count == 1)
        name = ran_on.names[0];
    if (!name)
        failure_set(why, STATUS_BAD_INPUT, "name the target with --target");
    return name ? target_named(&self->known.targets, name, why) : NULL;
}

/* A finding on a proxy and an origin is replayed on the two together, whichever of them is named.
 */
static bool choose_pair(replay *self, const target **chosen, const target **origin, failure *why)
{
    const json_t *chain = json_object_get(self->finding, "chain");
    const char *proxy_name = json_text_at(chain, "proxy", ""),
               *origin_name = json_text_at(chain, "origin", "");
    if (strcmp((*chosen)->name, proxy_name) != 0 && strcmp((*chosen)->name, origin_name) != 0)
        return true;
    self->recorded =
        json_incref((json_t *)group_with(json_object_get(self->finding, "groups"), origin_name));
    *chosen = target_named(&self->known.targets, proxy_name, why);
    *origin = *chosen ? target_named(&self->known.targets, origin_name, why) : NULL;
    return *origin && (*origin != *chosen || bad_input(why, "%s: a finding pairs %s with itself",
                                                       self->run.path, proxy_name));
}

static void print_labelled(const char *label, buffer *text)
{
    if (text->size) {
        printf("%-11s", label);
        print_safely(stdout, text->data);
        putchar('\n');
    }
    buffer_resize(text, 0);
}

static void print_replay(const replay *self, const solo *ran)
{
    const result *now = &ran->job->results[0];
    buffer text = {0};
    json_add_plain(&text, json_object_get(self->test_case, "test_id"));
    if (json_object_get(self->test_case, "description"))
        buffer_format(&text, ": %s", json_text_at(self->test_case, "description", ""));
    print_labelled("Case", &text);
    char *section = case_section(self->test_case);
    buffer_add_text(&text, section);
    free(section);
    print_labelled("Cites", &text);
    for (size_t i = 0; i < ran->fleet->count; i++) {
        const fleet_member *member = &ran->fleet->members[i];
        buffer_format(&text, "%s%s %s", i ? ", in front of " : "", member->target->name,
                      text_or(member->version, ""));
    }
    print_labelled("Target", &text);

    transcript_add_lines(&text, json_object_get(now->recording, "transcript"), self->hex);
    printf("\n%s\n", buffer_text(&text));
    buffer_resize(&text, 0);

    json_t *answer = result_to_json(now);
    add_answer(&text, answer);
    json_decref(answer);
    print_labelled("Answer", &text);
    buffer_add_text(&text, now->notes ? now->notes : "");
    print_labelled("Notes", &text);
    add_expectation(&text, ran->job->plan->expect);
    print_labelled("Expected", &text);
    result before = result_from_json(self->recorded);
    const cc_plan *plan = ran->job->plan;
    if (result_repeats(plan->driver->observation_schema, plan->expect, &before, now))
        buffer_add_text(&text, "the same");
    else if (self->recorded)
        add_answer(&text, self->recorded);
    result_free(&before);
    print_labelled("In the run", &text);
    buffer_free(&text);
    solo_print_log(ran);
}

static bool save(const char *path, const buffer *content, failure *why)
{
    if (!file_replace(path, content->data, content->size, why))
        return false;
    fputs("Saved ", stdout);
    print_lines(stdout, "", path, strlen(path));
    return true;
}

static bool save_capture(const replay *self, const solo *ran, failure *why)
{
    buffer content = {0};
    size_t packets =
        pcap_add(&content, json_object_get(ran->job->results[0].recording, "transcript"),
                 ran->job->plan->driver->calls.usual_port, (uint64_t)time(NULL) * 1000000);
    if (!packets)
        puts("The capture is empty: this case made no network traffic that the engine saw.");
    bool saved = save(self->capture_path, &content, why);
    buffer_free(&content);
    return saved;
}

static bool save_attachments(const replay *self, const solo *ran, failure *why)
{
    const char *name;
    json_t *pieces;
    json_object_foreach (json_object_get(ran->job->results[0].recording, "attachments"), name,
                         pieces) {
        char *path = format_text("%s/replay-%s", self->run.path, basename(name));
        buffer content = {0};
        bool saved = bytes_add(&content, pieces, why) && save(path, &content, why);
        buffer_free(&content);
        free(path);
        if (!saved)
            return false;
    }
    return true;
}

static bool run_replay(replay *self, const char *path, const char *id, failure *why)
{
    if (!run_folder_open(&self->run, path, why) || !catalog_load(&self->known, &self->run, why) ||
        !find_case(self, id, why))
        return false;
    const target *chosen = choose_target(self, why), *origin = NULL;
    if (!chosen || !choose_pair(self, &chosen, &origin, why))
        return false;
    if (!origin)
        self->recorded =
            run_result_find(&self->run, json_object_get(self->test_case, "test_id"), chosen->name);
    outcome before = outcome_named(json_text_at(self->recorded, "outcome", NULL));
    self->mode.proving = before == OUTCOME_ANSWERED;
    if (!self->mode.timeout_ms)
        self->mode.timeout_ms = self->run.record.options.timeout_ms;
    solo ran;
    bool good = solo_run(&ran, &self->known, chosen, origin, self->test_case, self->mode, why);
    if (good)
        print_replay(self, &ran);
    good = good && save_attachments(self, &ran, why) &&
           (!self->capture_path || save_capture(self, &ran, why)) &&
           (ran.job->results[0].kind != OUTCOME_ERROR ||
            setup_failed(why, "the engine could not run the case"));
    if (good && self->hold)
        solo_hold(&ran);
    fflush(stdout);
    solo_free(&ran);
    return good;
}

int command_replay(int argc, char **argv)
{
    replay self = {0};
    const option options[] = {
        {"target", "NAME", "The target (default: a finding's first suspect)",
         .text = &self.target_name},
        {"hold", NULL, "Leave the target up for a debugger, until Ctrl-C", .flag = &self.hold},
        {"hex", NULL, "Show text as a hex dump too", .flag = &self.hex},
        {"pcap", "FILE", "Save the exchange as a packet capture", .text = &self.capture_path},
        RERUN_OPTIONS(self.known, self.mode.timeout_ms),
    };
    command_line syntax = {
        "replay RUN ID [--target NAME] [options]",
        "Runs one case, or a finding's lead case, again on one fresh target, and\n"
        "shows the exchange and the target's log.",
        options,
        COUNT_OF(options),
        2,
        2};
    list operands = {0};
    int status = STATUS_DONE;
    failure why;
    if (parse_command_line(&syntax, argc, argv, &operands, &status) &&
        !run_replay(&self, operands.items[0], operands.items[1], &why))
        status = failure_report(&why);
    json_decref(self.finding);
    json_decref(self.test_case);
    json_decref(self.recorded);
    catalog_free(&self.known);
    run_folder_close(&self.run);
    list_free(&operands, NULL);
    return status;
}
