#include "triage/shrink.h"

#include "base/clock.h"
#include "base/text.h"
#include "case/test_case.h"
#include "engine/pass.h"

#include <stdlib.h>

typedef struct {
    minimizer *order;
    const yardstick *measure;
    shrinker *pair;
    const json_t *steps;
    numbering numbers;
} shrinking;

/* The lead's description, tag and `expect` were written for the lead's input, so they stay out. */
json_t *case_around(const minimizer *order, pair_side side, json_t *input)
{
    char *lead_id = case_id(order->faulty);
    bool faulty = side == SIDE_FAULTY;
    json_t *made =
        json_pack("{so ss so sO* sO*}", "test_id",
                  json_sprintf("%s-%s", order->name, faulty ? "minimal" : "ordinary"), "driver",
                  order->driver->calls.name, "description",
                  faulty ? json_sprintf("The case %s, minimized.", lead_id)
                         : json_sprintf("An ordinary case, a step away from %s.", lead_id),
                  "cites", json_object_get(order->faulty, "cites"), "if_offered",
                  json_object_get(order->faulty, "if_offered"));
    free(lead_id);
    json_object_update(made, input);
    return made;
}

bool minimizer_has_time(minimizer *order)
{
    order->stopped_early = seconds_since(order->start) >= (double)order->seconds;
    return !order->stopped_early;
}

/* A side that its driver rejects is not sent. */
static bool next_side(void *context, job **out, failure *why)
{
    (void)why;
    shrinking *self = context;
    pair_side side;
    *out = NULL;
    for (json_t *input; !*out && (input = shrinker_next(self->pair, &side)); json_decref(input)) {
        failure refusal;
        json_t *made = case_around(self->order, side, input);
        *out = job_new(&self->order->targets, made, &self->numbers, &refusal);
        json_decref(made);
    }
    return true;
}

static bool take_side(void *context, job *done, failure *why)
{
    (void)why;
    shrinking *self = context;
    bool faulty = ends_with(json_text_at(done->plan->test_case, "test_id", ""), "-minimal");
    json_t *input = case_input(done->plan->test_case);
    shrinker_tell(self->pair, faulty ? SIDE_FAULTY : SIDE_ORDINARY, input,
                  (faulty ? shows_the_fault : stays_ordinary)(self->measure, done));
    json_decref(input);
    self->order->tried++;
    self->order->on_progress(self->order);
    return true;
}

static bool next_round(void *context, bool *more, failure *why)
{
    shrinking *self = context;
    minimizer *order = self->order;
    *more = shrinker_advance(self->pair, minimizer_has_time(order));
    const json_t *smallest = json_array_get(self->steps, json_array_size(self->steps) - 1);
    order->weight = input_weight(order->driver->case_schema, json_array_get(smallest, SIDE_FAULTY));
    return fleet_check(order->fleet, why);
}

/* A rule was written for the change as it stands, and other targets would refuse a mangled one just
 * as well. So the change itself is cut only if there is no rule, or the fault speaks for itself. */
static freedom freedom_of(const minimizer *order, const yardstick *measure)
{
    bool follows_rule = yardstick_follows_rule(measure);
    bool is_evident = measure->has_crash || measure->has_oracle;
    return (freedom){.cuts_change = !follows_rule,
                     .cuts_far_change = is_evident,
                     .finest = order->keep_bytes ? GRAIN_LINES
                               : is_evident      ? GRAIN_BYTES
                                                 : GRAIN_RUNS,
                     .plain = follows_rule ? order->nearby->plain : NULL};
}

bool shrink_pair(minimizer *order, const yardstick *measure, run_mode mode, json_t *steps,
                 failure *why)
{
    shrinking self = {order, measure,
                      shrinker_new(order->driver->case_schema, freedom_of(order, measure), steps),
                      .steps = steps};
    source sides = {next_side, take_side, next_round, .context = &self};
    bool good = pass_run(order->fleet, mode, &sides, why) && fleet_check(order->fleet, why);
    shrinker_free(self.pair);
    numbering_free(&self.numbers);
    return good;
}
