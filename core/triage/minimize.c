#include "triage/minimize.h"

#include "base/clock.h"
#include "case/cuts.h"
#include "case/test_case.h"
#include "engine/pass.h"
#include "triage/shrink.h"

#include <stdlib.h>

enum { TRANSCRIPT_SIZE = 1 << 20, IMPATIENCE = 4, MOST_PARTS_TRIED = 64 };

typedef struct {
    minimizer *order;
    yardstick measure;
    run_mode mode;             /* of the search */
    json_t *faulty, *ordinary; /* the inputs to start from; the second may be NULL */
    size_t remoteness;
    job *lead; /* the first, run alone */
} minimizing;

static job *run_alone(const minimizer *order, pair_side side, json_t *input, size_t timeout_ms,
                      failure *why)
{
    json_t *test_case = case_around(order, side, input);
    job *alone = job_new(&order->targets, test_case, NULL, why);
    json_decref(test_case);
    if (!alone)
        return NULL;
    run_mode mode = {.isolate = true, .record_size = TRANSCRIPT_SIZE, .timeout_ms = timeout_ms};
    pass_run_list(order->fleet, mode, &(list){(void *[]){alone}, 1, 1});
    if (fleet_check(order->fleet, why))
        return alone;
    job_free(alone);
    return NULL;
}

static bool gave(const job *done, size_t target_index, const json_t *answer)
{
    result recorded = result_from_json(answer);
    bool same = results_alike(done->plan->driver->observation_schema, &recorded,
                              &done->results[target_index]);
    result_free(&recorded);
    return same;
}

static bool run_lead(minimizing *self, failure *why)
{
    const minimizer *order = self->order;
    self->lead = run_alone(order, SIDE_FAULTY, self->faulty, order->timeout_ms, why);
    if (!self->lead)
        return false;
    size_t i, k;
    json_t *group, *name;
    json_array_foreach (order->groups, i, group) {
        json_array_foreach (json_object_get(group, "targets"), k, name) {
            size_t index = roster_index(&order->targets, json_string_value(name));
            bool is_suspect = json_has_text(order->suspects, json_string_value(name));
            bool repeats = gave(self->lead, index, group);
            if (is_suspect && !repeats)
                return setup_failed(why, "%s no longer answers as it did in the run; see `replay`",
                                    json_string_value(name));
            if (is_suspect)
                self->measure.suspects |= target_bit(index);
            else if (repeats && !json_is_false(json_object_get(group, "allowed")) &&
                     self->lead->results[index].kind != OUTCOME_CRASHED)
                self->measure.witnesses |= target_bit(index);
        }
    }
    self->measure.has_rule = json_object_get(order->faulty, "expect") != NULL;
    yardstick_set_faulty(&self->measure, self->lead);
    return true;
}

/* Many cuts leave a server waiting. A wait that is too short loses a cut and does no other harm,
 * since the result is checked with the whole time. */
static bool choose_patience(minimizing *self, failure *why)
{
    const minimizer *order = self->order;
    size_t whole = order->timeout_ms ? order->timeout_ms : order->driver->calls.timeout_ms;
    job *hurried = run_alone(order, SIDE_FAULTY, self->faulty, whole / IMPATIENCE + 1, why);
    if (!hurried)
        return false;
    bool relies_on_time = !shows_the_fault(&self->measure, hurried);
    for (size_t i = 0; i < hurried->target_count; i++)
        relies_on_time |= hurried->results[i].kind == OUTCOME_TIMEOUT;
    self->mode.timeout_ms = relies_on_time ? whole : whole / IMPATIENCE + 1;
    job_free(hurried);
    return true;
}

/* The faulty case without one of its parts, where that could be nearer than the run's case. */
static void list_parts(const minimizing *self, grain coarseness, numbering *numbers, list *jobs)
{
    const json_t *schema = self->order->driver->case_schema;
    list cuts = {0};
    cuts_list(schema, self->faulty, coarseness, &cuts);
    for (size_t i = cuts.count; i-- > 0 && cuts.count - i <= MOST_PARTS_TRIED;) {
        json_t *input = cuts_apply(schema, self->faulty, (const cut *const *)cuts.items + i, 1);
        json_t *made = case_around(self->order, SIDE_ORDINARY, input);
        size_t distance = change_distance(schema, input, self->faulty);
        failure refusal;
        job *part = distance && distance + UNWRITTEN_HANDICAP < self->remoteness
                        ? job_new(&self->order->targets, made, numbers, &refusal)
                        : NULL;
        if (part)
            list_add(jobs, part);
        json_decref(made);
        json_decref(input);
    }
    list_free(&cuts, free);
}

static bool try_parts_as_ordinary(minimizing *self, failure *why)
{
    minimizer *order = self->order;
    numbering numbers = {0};
    list jobs = {0};
    list_parts(self, GRAIN_PARTS, &numbers, &jobs);
    list_parts(self, GRAIN_LINES, &numbers, &jobs);
    pass_run_list(order->fleet, self->mode, &jobs);
    order->tried += jobs.count;
    for (size_t i = 0; i < jobs.count; i++) {
        const job *done = jobs.items[i];
        size_t handicap = handicap_as_ordinary(&self->measure, done);
        json_t *input = case_input(done->plan->test_case);
        size_t distance = change_distance(order->driver->case_schema, input, self->faulty);
        if (handicap != SIZE_MAX && distance + handicap < self->remoteness) {
            self->remoteness = distance + handicap;
            json_decref(self->ordinary);
            self->ordinary = json_incref(input);
        }
        json_decref(input);
    }
    list_free(&jobs, job_free);
    numbering_free(&numbers);
    return fleet_check(order->fleet, why);
}

/* The suspects must answer the run's case as they did, when they were seen to be right. */
static bool is_still_right(const minimizing *self, const job *done)
{
    const json_t *answers = json_object_get(self->order->nearby->ordinary, "answers");
    if (self->remoteness != self->order->nearby->remoteness || !answers)
        return handicap_as_ordinary(&self->measure, done) != SIZE_MAX;
    for (size_t i = 0; i < done->target_count; i++)
        if (self->measure.suspects & target_bit(i) &&
            !gave(done, i, json_object_get(answers, self->order->targets.names[i])))
            return false;
    return true;
}

static bool run_ordinary(minimizing *self, failure *why)
{
    minimizer *order = self->order;
    if (!self->ordinary)
        return true;
    job *alone = run_alone(order, SIDE_ORDINARY, self->ordinary, order->timeout_ms, why);
    if (alone && is_still_right(self, alone)) {
        order->nearest = alone;
        yardstick_set_ordinary(&self->measure, alone);
        return true;
    }
    json_decref(self->ordinary);
    self->ordinary = NULL;
    job_free(alone);
    return alone != NULL;
}

static void replace_job(job **kept, job **latest)
{
    job_free(*kept);
    *kept = *latest;
    *latest = NULL;
}

/* Candidates shared their servers, so a step may have worked by luck. */
static bool keep_last_sound_step(minimizing *self, const json_t *steps, failure *why)
{
    minimizer *order = self->order;
    bool good = true;
    for (size_t step = json_array_size(steps) - 1; good && step > 0 && !order->smallest; step--) {
        const json_t *pair = json_array_get(steps, step);
        job *sides[SIDE_COUNT] = {0};
        for (pair_side side = self->ordinary ? 0 : SIDE_FAULTY; good && side < SIDE_COUNT; side++)
            good = (sides[side] =
                        run_alone(order, side, json_array_get(pair, side), order->timeout_ms, why));
        if (good && shows_the_fault(&self->measure, sides[SIDE_FAULTY]) &&
            (!self->ordinary || stays_ordinary(&self->measure, sides[SIDE_ORDINARY]))) {
            replace_job(&order->nearest, &sides[SIDE_ORDINARY]);
            replace_job(&order->smallest, &sides[SIDE_FAULTY]);
        }
        job_free(sides[SIDE_ORDINARY]);
        job_free(sides[SIDE_FAULTY]);
    }
    return good;
}

static bool search(minimizing *self, failure *why)
{
    if (!choose_patience(self, why) ||
        (minimizer_has_time(self->order) && !try_parts_as_ordinary(self, why)) ||
        !run_ordinary(self, why))
        return false;
    json_t *steps = json_pack("[[O?O]]", self->ordinary, self->faulty);
    bool good = shrink_pair(self->order, &self->measure, self->mode, steps, why) &&
                keep_last_sound_step(self, steps, why);
    json_decref(steps);
    return good;
}

/* Two written cases make a sound pair, as each has its own `expect`. */
static bool pair_as_written(minimizing *self, failure *why)
{
    place *change = change_between(self->order->driver->case_schema, self->ordinary, self->faulty);
    bool is_near = self->ordinary && change_is_small(change);
    place_free(change);
    if (is_near && !run_ordinary(self, why))
        return false;
    return self->order->nearest ||
           bad_input(why,
                     "no target answers %s's case as expected, so nothing would show when a "
                     "smaller case has lost the fault, and no ordinary case of the run is near it; "
                     "run it with a target that gets it right",
                     self->order->name);
}

bool minimize(minimizer *order, failure *why)
{
    const json_t *schema = order->driver->case_schema;
    minimizing self = {order, .faulty = case_input(order->faulty), .remoteness = SIZE_MAX};
    if (order->nearby->ordinary) {
        self.ordinary = case_input(json_object_get(order->nearby->ordinary, "case"));
        self.remoteness = order->nearby->remoteness;
    }
    self.measure.found = order->nearby->found;
    order->first_weight = order->weight = input_weight(schema, self.faulty);
    bool good = run_lead(&self, why);
    order->start = now_microseconds();
    order->had_yardstick = yardstick_can_tell(&self.measure);
    good = good && (order->had_yardstick ? search : pair_as_written)(&self, why);
    if (good && !order->smallest)
        replace_job(&order->smallest, &self.lead);
    if (good) {
        json_t *input = case_input(order->smallest->plan->test_case);
        order->weight = input_weight(schema, input);
        json_decref(input);
    }
    yardstick_free(&self.measure);
    job_free(self.lead);
    json_decref(self.faulty);
    json_decref(self.ordinary);
    return good;
}
