#include "triage/charges.h"

#include "case/test_case.h"
#include "triage/cause.h"
#include "triage/difference.h"
#include "triage/nearest.h"
#include "triage/parts.h"

#include <stdlib.h>
#include <string.h>

enum {
    SCORE_TWO_REFUSALS = 1,
    SCORE_SPLIT = 2,
    SCORE_MINORITY = 3,
    SCORE_MAY = 4,
    SCORE_STANDING = 4,
    SCORE_SHOULD = 5,
    SCORE_MUST_CODE = 6,
    SCORE_MUST = 8,
    SCORE_HANG = 9,
    SCORE_CRASH = 10
};

#define ONE_AGAINST_ALL "one target against all others"
#define STANDING "it does this on ordinary cases too"
#define ACCEPT_AGAINST_REFUSE "accept against refuse"

typedef struct {
    const standing_set *standing;
    const roster *targets;
    const comparison *answers;
    target_set present; /* compared, and not charged for a crash or a rule of the driver's */
    list *charges;
} hearing;

/* What each target of a charge does. */
typedef struct {
    target_set targets;
    const answer_group *reference;
    char *deeds[MAX_TARGETS];
} deviations;

static bool is_clear_majority(target_set many, target_set few)
{
    size_t most = target_set_size(many), rest = target_set_size(few);
    return most > 2 * rest || (rest == 1 && most > 1);
}

/* The largest group with a member among `targets`; or NULL. */
static const answer_group *largest_group(const comparison *answers, target_set targets)
{
    for (size_t i = 0; i < answers->count; i++)
        if (answers->groups[i].targets & targets)
            return &answers->groups[i];
    return NULL;
}

/* Where the rule's level and the harm part ways, the harm decides. */
static void weigh_harm(charge *made)
{
    harm done = made->mistake.harm;
    bool must = made->score == SCORE_MUST;
    if (done == HARM_HANG)
        charge_add_weight(made, SCORE_HANG - made->score, "a hang");
    else if (done == HARM_WRONG_CODE && made->level)
        charge_add_weight(made, must ? SCORE_MUST_CODE - SCORE_MUST : -1, "only the error code");
    else if (made->mistake.framing && made->level && made->score > SCORE_MAY && !must)
        charge_add_weight(made, SCORE_MUST - made->score, "where a message ends");
    made->rank = made->score;
    if (must && made->score == SCORE_MUST && done != HARM_TAKES_INVALID)
        charge_add_weight(made, 1,
                          done == HARM_REFUSES_VALID ? "valid input is turned away"
                                                     : "the peer gets a wrong result");
}

/* `right` is what the deviants should have answered, or what the others did; NULL for a charge
 * that rests on no comparison. */
static charge *add_charge(const hearing *case_at_hand, charge made, const answer_group *right)
{
    charge *added = memcpy(allocate(sizeof made), &made, sizeof made);
    list_add(case_at_hand->charges, added);
    charge_explain(added, case_at_hand->standing, case_at_hand->answers, right);
    added->rank = added->score;
    added->part_level = added->level;
    if (added->accuses)
        weigh_harm(added);
    return added;
}

/* A charge that has only its deviant, its kind, and whether that is standing. */
static charge deed_of(const hearing *case_at_hand, size_t target_index,
                      const answer_group *reference)
{
    const json_t *schema = schema_of(case_at_hand->answers);
    const answer_group *group = group_of(case_at_hand->answers, target_index);
    /* A topic keeps causes apart, so one wrong answer need not be split by what it replaces. */
    bool brief = part_topic(case_at_hand->answers->job->plan->test_case);
    json_t *own = differences_between(schema, group, reference, brief);
    json_t *standing = standing_take(case_at_hand->standing, target_index, own);
    bool answered = group->result->kind == OUTCOME_ANSWERED;
    buffer text = {0};
    /* Which code it should have accepted or refused with is beside the point, then. */
    if (!standing && answered && group->accepted != reference->accepted) {
        buffer_add_text(&text, group->accepted ? "accepts" : "refuses");
        json_decref(own);
        own = differences_between(schema, group, NULL, brief);
        buffer_add_text(&text, json_object_size(own) ? " with " : "");
    }
    differences_add_text(&text, standing ? standing : own);
    charge deed = {.deviants = target_bit(target_index),
                   .accuses = true,
                   .standing = standing != NULL,
                   .kind = buffer_take(&text)};
    json_decref(standing);
    json_decref(own);
    return deed;
}

/* For a case with no `expect`. Standing deviations are charged here, and left out. */
static deviations deviations_from(const hearing *case_at_hand, target_set targets,
                                  const answer_group *reference)
{
    deviations found = {.reference = reference};
    for (size_t i = 0; i < case_at_hand->targets->count; i++) {
        if (!(targets & target_bit(i)))
            continue;
        charge deed = deed_of(case_at_hand, i, reference);
        if (deed.standing) {
            deed.score = SCORE_STANDING;
            deed.reasons[0] = STANDING;
            add_charge(case_at_hand, deed, reference);
        } else {
            found.deeds[i] = deed.kind;
            found.targets |= target_bit(i);
        }
    }
    return found;
}

/* The different deeds of some deviants, sorted. They are taken out of `found`. */
static char *take_deeds(deviations *found, target_set chosen)
{
    list deeds = {0};
    for (size_t i = 0; i < MAX_TARGETS; i++)
        if (found->targets & chosen & target_bit(i))
            list_add(&deeds, found->deeds[i]);
    found->targets &= ~chosen;
    list_sort_texts(&deeds);
    buffer text = {0};
    for (size_t i = 0; i < deeds.count; i++)
        if (i == 0 || strcmp(deeds.items[i - 1], deeds.items[i]) != 0)
            buffer_format(&text, "%s%s", i ? "; " : "", (char *)deeds.items[i]);
    list_free(&deeds, free);
    return buffer_take(&text);
}

static void weigh_level(charge *made, const json_t *rule)
{
    static const struct {
        const char *level, *reason;
        int score;
    } weights[] = {{"MUST", "breaks a MUST", SCORE_MUST},
                   {"SHOULD", "breaks a SHOULD", SCORE_SHOULD},
                   {"MAY", "gives none of the expected answers", SCORE_MAY},
                   {"", "gives none of the expected answers", SCORE_SHOULD}};
    size_t i = 0;
    while (*weights[i].level && strcmp(weights[i].level, json_text_at(rule, "level", "")) != 0)
        i++;
    made->level = weights[i].level;
    made->score = weights[i].score;
    made->reasons[0] = weights[i].reason;
}

static void charge_broken_expect(const hearing *case_at_hand, target_set allowed)
{
    const comparison *answers = case_at_hand->answers;
    const cc_plan *plan = answers->job->plan;
    charge *made[MAX_TARGETS];
    bool opposed[MAX_TARGETS];
    size_t count = 0;
    for (size_t i = 0; i < case_at_hand->targets->count; i++) {
        if (!(case_at_hand->present & ~allowed & target_bit(i)))
            continue;
        const answer_group *group = group_of(answers, i);
        nearest_answer right;
        nearest_answer_find(&right, schema_of(answers), plan->expect, group);
        charge deed = deed_of(case_at_hand, i, &right.group);
        weigh_level(&deed, plan->test_case);
        charge *added = add_charge(case_at_hand, deed, &right.group);
        if (added->standing) {
            charge_add_weight(added, 0, STANDING);
        } else {
            opposed[count] = allowed && group->accepted != right.group.accepted;
            made[count++] = added;
        }
        nearest_answer_free(&right);
    }
    bool alone = count == 1 && target_set_size(allowed) > 1;
    for (size_t i = 0; i < count; i++) {
        bool minor = made[i]->score <= SCORE_SHOULD && made[i]->mistake.harm != HARM_WRONG_CODE;
        if (opposed[i] && made[i]->mistake.harm != HARM_WRONG_CODE)
            charge_add_weight(made[i], minor, ACCEPT_AGAINST_REFUSE);
        if (alone)
            charge_add_weight(made[i], minor, ONE_AGAINST_ALL);
        else if (!allowed && count > 1)
            charge_add_weight(made[i], 0, "no target answers as expected");
    }
}

/* A set-up that most targets load is shown to be usable, so here a bare majority will do. */
static bool refuse_what_most_load(const comparison *answers, target_set few, target_set many)
{
    for (size_t i = 0; i < answers->count; i++)
        if ((answers->groups[i].targets & few) &&
            answers->groups[i].result->kind != OUTCOME_REFUSED_SETUP)
            return false;
    const answer_group *largest = largest_group(answers, many);
    return largest && target_set_size(largest->targets) > target_set_size(few);
}

static void weigh_stance(charge *made, bool opposed)
{
    if (opposed)
        charge_add_weight(made, made->score < SCORE_MUST ? 1 + made->accuses : 0,
                          ACCEPT_AGAINST_REFUSE);
}

/* Takes the few out of `found`. */
static void charge_minority(const hearing *case_at_hand, deviations *found, target_set few,
                            target_set many, bool opposed)
{
    if (!is_clear_majority(many, few) && !refuse_what_most_load(case_at_hand->answers, few, many)) {
        charge split = {.deviants = few,
                        .kind = take_deeds(found, few),
                        .score = SCORE_SPLIT,
                        .reasons = {"no clear majority"}};
        weigh_stance(add_charge(case_at_hand, split, found->reference), opposed);
        return;
    }
    bool alone = target_set_size(few) == 1;
    for (size_t i = 0; i < case_at_hand->targets->count; i++) {
        if (!(few & target_bit(i)))
            continue;
        charge own = {.deviants = target_bit(i),
                      .accuses = true,
                      .kind = take_deeds(found, target_bit(i)),
                      .score = SCORE_MINORITY + alone,
                      .reasons = {alone ? ONE_AGAINST_ALL : "a few targets against the rest"}};
        weigh_stance(add_charge(case_at_hand, own, found->reference), opposed);
    }
}

static void charge_stance(const hearing *case_at_hand, target_set accepting, target_set refusing)
{
    target_set few = target_set_size(accepting) < target_set_size(refusing) ? accepting : refusing;
    target_set many = (accepting | refusing) & ~few;
    deviations found =
        deviations_from(case_at_hand, few, largest_group(case_at_hand->answers, many));
    if (found.targets)
        charge_minority(case_at_hand, &found, found.targets, many, true);
}

/* Targets that accept in different ways have different causes, so each way is a charge. */
static void charge_details(const hearing *case_at_hand, target_set accepting)
{
    const answer_group *reference = largest_group(case_at_hand->answers, accepting);
    deviations found = deviations_from(case_at_hand, accepting & ~reference->targets, reference);
    target_set agreeing = accepting & ~found.targets;
    if (target_set_size(agreeing) <= target_set_size(found.targets))
        agreeing = 0;
    while (found.targets) {
        size_t first = (size_t)__builtin_ctzll(found.targets);
        target_set alike = 0;
        for (size_t i = first; i < MAX_TARGETS; i++)
            if ((found.targets & target_bit(i)) && strcmp(found.deeds[i], found.deeds[first]) == 0)
                alike |= target_bit(i);
        charge_minority(case_at_hand, &found, alike, agreeing, false);
    }
}

static void charge_refusals(const hearing *case_at_hand)
{
    const answer_group *reference = largest_group(case_at_hand->answers, case_at_hand->present);
    deviations found =
        deviations_from(case_at_hand, case_at_hand->present & ~reference->targets, reference);
    target_set deviants = found.targets;
    free(take_deeds(&found, deviants));
    if (deviants)
        add_charge(case_at_hand,
                   (charge){.deviants = deviants,
                            .kind = copy_text("refuses in another way"),
                            .score = SCORE_TWO_REFUSALS,
                            .reasons = {"different ways to refuse"}},
                   reference);
}

static void charge_crashes(const hearing *case_at_hand, target_set crashed)
{
    for (size_t i = 0; i < case_at_hand->targets->count; i++)
        if (crashed & target_bit(i))
            add_charge(case_at_hand,
                       (charge){.deviants = target_bit(i),
                                .accuses = true,
                                .kind = copy_text("crashes"),
                                .score = SCORE_CRASH,
                                .reasons = {"a crash"}},
                       NULL);
}

static bool restates(const json_t *rule)
{
    return json_is_true(json_object_get(rule, "restates"));
}

/* Whether the answer is also held against `expect` or the other targets. It is not if a rule
 * settles what the case asks: any rule where nobody wrote an `expect`, else one of its section. */
static bool is_heard_further(const json_t *test_case, const json_t *rules)
{
    char *asked = case_section(test_case);
    bool further = true;
    for (size_t i = 0; further && i < json_array_size(rules); i++) {
        const json_t *rule = json_array_get(rules, i);
        char *section = case_section(rule);
        further = restates(rule) ||
                  (json_object_get(test_case, "expect") && *asked && strcmp(asked, section) != 0);
        free(section);
    }
    free(asked);
    return further;
}

/* The target's charge that came of comparing; or NULL. */
static charge *compared_charge(const list *charges, size_t count, size_t target_index)
{
    for (size_t i = 0; i < count; i++) {
        charge *made = charges->items[i];
        if (made->accuses && made->deviants == target_bit(target_index))
            return made;
    }
    return NULL;
}

/* Two charges tell of one deed, so the graver stays. It keeps the part of the first, by which
 * baselines from before the rule know it. */
static void merge_last_charge(list *charges, charge *first)
{
    charge *last = charges->items[--charges->count];
    if (last->rank + !first->rule > first->rank) {
        charge replaced = *first;
        *first = *last;
        *last = replaced;
        last->kind = first->kind;
        first->kind = replaced.kind;
        first->part_level = replaced.part_level;
        first->standing = replaced.standing;
    }
    charge_free(last);
}

static void charge_broken_rules(const hearing *case_at_hand, size_t target_index, charge *compared)
{
    const comparison *anomaly = case_at_hand->answers;
    const json_t *rules =
        broken_rules(schema_of(anomaly), group_of(anomaly, target_index)->observation);
    for (size_t i = 0; i < json_array_size(rules); i++) {
        json_t *rule = json_array_get(rules, i);
        charge made = {.deviants = target_bit(target_index),
                       .accuses = true,
                       .kind = copy_text(json_text_at(rule, "does", "")),
                       .rule = json_incref(rule)};
        weigh_level(&made, rule);
        add_charge(case_at_hand, made, NULL);
        if (compared && restates(rule))
            merge_last_charge(case_at_hand->charges, compared);
    }
}

void charges_of_anomaly(const standing_set *self, const roster *targets, const comparison *anomaly,
                        list *charges)
{
    hearing case_at_hand = {self, targets, anomaly, 0, charges};
    const cc_plan *plan = anomaly->job->plan;
    target_set allowed = 0, accepting = 0, breaking = 0;
    for (size_t i = 0; i < anomaly->count; i++) {
        const answer_group *group = &anomaly->groups[i];
        if (group->result->kind == OUTCOME_CRASHED) {
            charge_crashes(&case_at_hand, group->targets);
            continue;
        }
        const json_t *rules = broken_rules(schema_of(anomaly), group->observation);
        breaking |= rules ? group->targets : 0;
        if (rules && !is_heard_further(plan->test_case, rules))
            continue;
        case_at_hand.present |= group->targets;
        allowed |= result_is_usual(group->result, plan->expect) ? group->targets : 0;
        accepting |= group->accepted ? group->targets : 0;
    }
    target_set refusing = case_at_hand.present & ~accepting;
    if (plan->expect) {
        charge_broken_expect(&case_at_hand, allowed);
    } else if (accepting) {
        if (refusing)
            charge_stance(&case_at_hand, accepting, refusing);
        charge_details(&case_at_hand, accepting);
    } else if (refusing) {
        charge_refusals(&case_at_hand);
    }
    for (size_t i = 0, count = charges->count; i < targets->count; i++)
        if (breaking & target_bit(i))
            charge_broken_rules(&case_at_hand, i, compared_charge(charges, count, i));
}
