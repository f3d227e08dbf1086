#include "triage/yardstick.h"

#include "case/test_case.h"
#include "triage/difference.h"
#include "triage/focus.h"
#include "triage/ordinary.h"
#include "triage/split.h"

#include <stdlib.h>
#include <string.h>

/* A driver that gives an `expect` to an input with none in it can judge any input. Others only pass
 * on what a key of theirs says, which would stay as it is while the input changes. */
static bool is_oracle(const driver *owner)
{
    json_t *control = json_copy(json_array_get(owner->controls, 0));
    json_object_del(control, "expect");
    failure refusal;
    cc_plan *plan = control ? plan_make(owner, control, NULL, &refusal) : NULL;
    bool judges = plan && plan->expect;
    if (plan)
        plan_free(plan);
    json_decref(control);
    return judges;
}

static bool alike(const job *done, const result *a, const result *b)
{
    return results_alike(done->plan->driver->observation_schema, a, b);
}

static bool is_alike_with_any(const job *done, size_t index, target_set others)
{
    for (size_t i = 0; i < done->target_count; i++)
        if (others & target_bit(i) && alike(done, &done->results[i], &done->results[index]))
            return true;
    return false;
}

static target_set usual_among(const job *done, target_set chosen)
{
    target_set usual = 0;
    for (size_t i = 0; i < done->target_count; i++)
        usual |= answers_as_usual(done, i) ? target_bit(i) : 0;
    return usual & chosen;
}

/* An oracle names the rule that it applies as the case's topic, or in the observation. */
static char *fault_of(const yardstick *self, const job *done)
{
    buffer text = {0};
    char *split = split_of(done);
    buffer_format(&text, "%s %llx %s", split, (unsigned long long)usual_among(done, self->suspects),
                  json_text_at(done->plan->test_case, "topic", ""));
    free(split);
    for (size_t i = 0; i < done->target_count; i++) {
        json_t *rules = self->suspects & target_bit(i) ? rules_broken_by(done, i) : NULL;
        json_add(&text, rules);
        json_decref(rules);
    }
    return buffer_take(&text);
}

/* The codes that each target gave, and who agrees with whom. */
static char *usual_of(const job *done)
{
    buffer text = {0};
    for (size_t i = 0; i < done->target_count; i++) {
        const result *given = &done->results[i];
        answer_group alone = {.result = given,
                              .observation =
                                  json_loads(result_observation(given), JSON_ALLOW_NUL, NULL)};
        json_t *verdict =
            differences_between(done->plan->driver->observation_schema, &alone, NULL, false);
        /* Where the schema marks no verdict, any field could be the one that refuses. */
        json_add(&text, json_object_size(verdict) ? verdict : alone.observation);
        json_decref(verdict);
        json_decref(alone.observation);
    }
    char *split = split_of(done);
    buffer_add_text(&text, split);
    free(split);
    return buffer_take(&text);
}

void yardstick_set_faulty(yardstick *self, const job *whole)
{
    const job *done = self->faulty = focus_on(self->found, whole);
    self->fault = fault_of(self, done);
    for (size_t i = 0; i < done->target_count; i++)
        self->has_crash |=
            self->suspects & target_bit(i) && done->results[i].kind == OUTCOME_CRASHED;
    /* Without its `expect`, a fault in a field that is not compared sets no target apart. */
    for (size_t i = 0; i < done->target_count; i++)
        self->witnesses &= ~(is_alike_with_any(done, i, self->suspects) ? target_bit(i) : 0);
    bool is_written = done->plan->expect && !is_oracle(done->plan->driver);
    bool judges = done->plan->expect && !is_written;
    for (size_t i = 0; i < done->target_count; i++) {
        json_t *rules = rules_broken_by(done, i);
        judges |= self->suspects & target_bit(i) && rules;
        json_decref(rules);
    }
    self->has_rule |= is_written;
    self->has_oracle = judges && !usual_among(done, self->suspects);
}

void yardstick_set_ordinary(yardstick *self, const job *done)
{
    free(self->usual);
    job *focused = focus_on(self->found, done);
    self->usual = usual_of(focused);
    focus_free(focused);
}

void yardstick_free(yardstick *self)
{
    focus_free(self->faulty);
    free(self->fault);
    free(self->usual);
}

bool yardstick_can_tell(const yardstick *self)
{
    return self->witnesses || self->has_crash || self->has_oracle;
}

bool yardstick_follows_rule(const yardstick *self)
{
    return self->has_rule && !self->has_crash;
}

static bool is_same(char *made, const char *kept)
{
    bool same = strcmp(made, kept) == 0;
    free(made);
    return same;
}

bool shows_the_fault(const yardstick *self, const job *done)
{
    job *focused = focus_on(self->found, done);
    bool shows = is_same(fault_of(self, focused), self->fault);
    focus_free(focused);
    return shows;
}

static bool all_accept_alike(const job *done)
{
    for (size_t i = 0; i < done->target_count; i++)
        if (!result_accepts(done, i) || !results_alike(done->plan->driver->observation_schema,
                                                       &done->results[0], &done->results[i]))
            return false;
    return true;
}

/* Under a rule the codes must stay too: targets may all accept a case by ignoring its wrong part.
 */
bool stays_ordinary(const yardstick *self, const job *done)
{
    job *focused = focus_on(self->found, done);
    bool stays = usual_among(focused, self->suspects) == self->suspects &&
                 ((!yardstick_follows_rule(self) && all_accept_alike(focused)) ||
                  is_same(usual_of(focused), self->usual));
    focus_free(focused);
    return stays;
}

/* A case that a suspect refuses can be ordinary too, as a request for what it does not offer is.
 * But then every witness must have given up its objection to the faulty case. */
static size_t handicap_of(const yardstick *self, const job *done)
{
    target_set judged = self->suspects | self->witnesses, accepting = 0;
    bool objections_gone = self->witnesses != 0;
    if (usual_among(done, judged) != judged)
        return SIZE_MAX;
    for (size_t i = 0; i < done->target_count; i++) {
        accepting |= result_accepts(done, i) ? target_bit(i) : 0;
        if (self->suspects & target_bit(i) && self->witnesses &&
            !is_alike_with_any(done, i, self->witnesses))
            return SIZE_MAX;
        if (self->witnesses & target_bit(i))
            objections_gone &= !result_accepts(self->faulty, i) &&
                               !alike(done, &self->faulty->results[i], &done->results[i]);
    }
    if (!(judged & ~accepting))
        return UNWRITTEN_HANDICAP;
    return objections_gone ? UNWRITTEN_HANDICAP + REFUSAL_HANDICAP : SIZE_MAX;
}

size_t handicap_as_ordinary(const yardstick *self, const job *done)
{
    job *focused = focus_on(self->found, done);
    size_t handicap = handicap_of(self, focused);
    focus_free(focused);
    return handicap;
}
