#include "triage/cause.h"

#include "case/test_case.h"
#include "triage/complaint.h"
#include "triage/difference.h"
#include "triage/oddness.h"
#include "triage/parts.h"
#include "triage/phrase.h"

#include <stdlib.h>
#include <string.h>

/* More oddness than any input has. */
enum { OUTWEIGHS_INPUT = 1 << 20 };

/* Not its group's, whose notes are those of another target. */
static const result *result_of(const charge *made, const comparison *anomaly)
{
    return &anomaly->job->results[__builtin_ctzll(made->deviants)];
}

static json_t *answer_in(const answer_group *group)
{
    return flat_answer(outcome_name(group->result->kind), group->observation);
}

/* A target that lets invalid input in goes on to answer as it would have anyway, so that answer
 * tells nothing. An error code tells which check failed. */
static void add_symptom(buffer *cause, const charge *made, const json_t *schema,
                        const answer_group *own, const answer_group *right)
{
    buffer_format(cause, "%s\n", harm_name(made->mistake.harm));
    if (made->mistake.harm == HARM_TAKES_INVALID)
        return;
    json_t *differences =
        differences_between(schema, own, own->accepted ? right : NULL, own->accepted);
    differences_add_text(cause, differences);
    json_decref(differences);
}

/* A topic is its author's word that the cases show one cause. A section holds several rules, which
 * their levels help to tell apart. */
static void add_subject(buffer *cause, const charge *made, const json_t *test_case,
                        const result *given)
{
    const char *topic = json_text_at(test_case, "topic", NULL);
    char *gist = complaint_gist(given), *subject = subject_of(test_case, topic);
    if (*gist && !topic)
        buffer_format(cause, "\n%s", gist);
    else
        buffer_format(cause, "\n%s\n%s", subject, made->level && !topic ? made->level : "-");
    free(gist);
    free(subject);
}

static bool cite_alike(const json_t *one, const json_t *other)
{
    char *first = case_section(one), *second = case_section(other);
    bool alike = strcmp(first, second) == 0;
    free(first);
    free(second);
    return alike;
}

/* A lack explains a wrong answer, but not a reply that is unsound in itself. */
static bool can_follow_from_lack(const charge *made)
{
    return made->accuses && !made->rule && made->mistake.harm != HARM_CRASH &&
           made->mistake.harm != HARM_BAD_REPLY;
}

static mistake mistake_on(const comparison *anomaly, const json_t *wrong, const answer_group *right)
{
    json_t *expect = anomaly->job->plan->expect;
    json_t *rights =
        expect ? json_incref(expect) : json_pack("[o]", right ? answer_in(right) : json_object());
    mistake made = mistake_in(schema_of(anomaly), wrong, rights);
    json_decref(rights);
    return made;
}

/* `words` are those that the title will have in place of the driver's; or NULL. */
static char *cause_of(const charge *made, const comparison *anomaly, const answer_group *own,
                      const answer_group *right, const json_t *words)
{
    const cc_plan *plan = anomaly->job->plan;
    bool of_case = words == json_object_get(plan->test_case, "if_broken");
    buffer cause = {0};
    buffer_format(&cause, "%s %d\n", plan->driver->calls.name, made->accuses);
    if (words && (!of_case || json_is_true(json_object_get(words, "names_cause")))) {
        buffer_add_text(&cause, json_text_at(words, "does", ""));
    } else if (made->accuses && made->mistake.names_cause) {
        buffer_format(&cause, "%s\n%s", made->mistake.does, harm_name(made->mistake.harm));
    } else if (made->standing) {
        buffer_format(&cause, "standing\n%s", made->kind);
    } else {
        if (made->accuses)
            add_symptom(&cause, made, schema_of(anomaly), own, right);
        else
            buffer_add_text(&cause, made->kind);
        add_subject(&cause, made, plan->test_case, result_of(made, anomaly));
    }
    return buffer_take(&cause);
}

/* The case most like the plain one leads a missing feature. */
static size_t distance_from(const json_t *plain, const json_t *test_case)
{
    json_t *vocabulary = json_object();
    vocabulary_add(vocabulary, plain);
    size_t distance = oddness_of(vocabulary, test_case);
    json_decref(vocabulary);
    return distance + (cite_alike(plain, test_case) ? 0 : OUTWEIGHS_INPUT);
}

void charge_explain(charge *made, const standing_set *standing, const comparison *anomaly,
                    const answer_group *right)
{
    const json_t *test_case = anomaly->job->plan->test_case;
    size_t index = (size_t)__builtin_ctzll(made->deviants);
    const answer_group *own = group_of(anomaly, index);
    json_t *wrong = answer_in(own);
    made->mistake = mistake_on(anomaly, wrong, right);
    const json_t *plain =
        can_follow_from_lack(made)
            ? standing_lacked(standing, index, test_case, result_of(made, anomaly), wrong)
            : NULL;
    const json_t *words = made->rule      ? made->rule
                          : plain         ? json_object_get(plain, "if_broken")
                          : made->accuses ? words_of_case(test_case, wrong)
                                          : NULL;
    json_decref(wrong);
    made->lacks = plain != NULL;
    made->cause = cause_of(made, anomaly, own, right, words);
    if (words)
        mistake_reword(&made->mistake, words);
    made->oddness =
        plain ? distance_from(plain, test_case)
              : oddness_of(standing->vocabulary, test_case) + (words ? 0 : OUTWEIGHS_INPUT);
}
