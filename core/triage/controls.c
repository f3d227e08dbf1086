#include "triage/controls.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "engine/pass.h"
#include "triage/standing.h"
#include "triage/wording.h"

static void check_control(fleet *targets, size_t index, const job *control)
{
    const result *given = &control->results[index];
    json_t *answer = result_to_json(given);
    /* A running server has the suite's set-up, which need not be the control's. */
    bool set_up =
        targets->members[index].target->kind != TARGET_ADDRESS || !plan_has_setup(control->plan);
    const json_t *expect = set_up ? control->plan->expect : NULL;
    if (!result_is_usual(given, expect)) {
        buffer text = {0};
        add_answer(&text, answer);
        buffer_format(&text, "%s%s%s", given->notes ? " " : "", given->notes ? given->notes : "",
                      expect ? "; expected " : "");
        add_expectation(&text, expect);
        failure why;
        failure_set(&why, STATUS_SETUP,
                    "it failed an ordinary control case: %.1000s. The end of its log:\n%s",
                    text.data, last_lines(fleet_log(targets, index), 15));
        schedule_fail(&targets->schedule, index, &why);
        buffer_free(&text);
    }
    json_decref(answer);
}

/* Runs one of the two sorts: the ordinary ones prove that a target is set up. */
static bool run_sort(fleet *targets, const roster *names, run_mode mode, bool ordinary, list *jobs,
                     failure *why)
{
    numbering numbers = {0};
    list all = {0}, chosen = {0};
    bool made = control_jobs(names, mode.isolate ? NULL : &numbers, &all, why);
    numbering_free(&numbers);
    for (size_t i = 0; i < all.count; i++) {
        job *control = all.items[i];
        /* A running server has at most the suite's set-up, and would seem to lack every feature. */
        for (size_t k = 0; !ordinary && k < targets->count; k++)
            if (targets->members[k].target->kind == TARGET_ADDRESS && plan_has_setup(control->plan))
                control->wanted &= ~target_bit(k);
        if (made && control->wanted && !covered_by(control->plan->test_case) == ordinary) {
            list_add(&chosen, control);
            list_add(jobs, control);
        } else {
            job_free(control);
        }
    }
    mode.proving = ordinary;
    mode.repeat = 1;
    mode.timeout_ms = 0;
    if (chosen.count)
        pass_run_list(targets, mode, &chosen);
    list_free(&all, NULL);
    list_free(&chosen, NULL);
    return made;
}

bool features_run(fleet *targets, const roster *names, run_mode mode, list *jobs, failure *why)
{
    return run_sort(targets, names, mode, false, jobs, why);
}

bool controls_run(fleet *targets, const roster *names, run_mode mode, list *jobs, failure *why)
{
    if (!run_sort(targets, names, mode, true, jobs, why))
        return false;
    for (size_t index = 0; index < targets->count && !interrupted(); index++) {
        for (size_t i = 0; i < jobs->count; i++) {
            const job *control = jobs->items[i];
            outcome kind = control->results[index].kind;
            if (kind != OUTCOME_NONE && kind != OUTCOME_UNSUPPORTED) {
                check_control(targets, index, control);
                break;
            }
        }
    }
    return true;
}
