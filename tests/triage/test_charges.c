#include "unit.h"

#include "triage/charges.h"

#include <string.h>

/* A case on targets a to f. Each answer is an outcome's name, a code, or an observation. */
typedef struct {
    const char *keys;
    const char *answers[7];
} sample;

static void charge_sample(standing_set *standing, const sample *given, buffer *verdicts,
                          bool with_kinds)
{
    driver owner = {
        .observation_schema = json_of(
            "{'properties': {'code': {'accepted': [{'max': 399}]}, 'path': {}, 'flag': {},"
            "'size': {'compared': false}, 'broken': {'rules': true},"
            "'rows': {'items': {'columns': ['sort', 'age', 'text'], 'named_by': 'sort'}}}}")};
    cc_plan plan = {.driver = &owner, .test_case = json_of(given->keys)};
    plan.expect = json_object_get(plan.test_case, "expect");
    roster targets = {.names = {"a", "b", "c", "d", "e", "f"}};
    job *done = allocate(sizeof *done + 6 * sizeof(result));
    for (const char *const *answer = given->answers; *answer; answer++) {
        result *next = &done->results[targets.count++];
        next->kind = outcome_named(*answer) ? outcome_named(*answer) : OUTCOME_ANSWERED;
        if (next->kind == OUTCOME_ANSWERED) {
            json_t *value = json_of(*answer);
            value = json_is_object(value) ? value : json_pack("{so}", "code", value);
            next->observation = json_canonical(value);
            json_decref(value);
        }
    }
    done->plan = &plan;
    done->target_count = targets.count;
    comparison answers;
    compare(done, &answers);
    list charges = {0};
    if (!verdicts)
        standing_learn(standing, &answers);
    else if (answers.is_anomaly)
        charges_of_anomaly(standing, &targets, &answers, &charges);
    for (size_t i = 0; verdicts && i < charges.count; i++) {
        const charge *made = charges.items[i];
        buffer_format(verdicts, "%s%d:", i ? " " : "", made->score);
        for (size_t k = 0; k < targets.count; k++)
            if (made->accuses && (made->deviants & target_bit(k)))
                buffer_add_text(verdicts, targets.names[k]);
        buffer_add_text(verdicts, made->standing ? "(standing)" : "");
        if (with_kinds)
            buffer_format(verdicts, " [%s]", made->kind);
    }
    list_free(&charges, charge_free);
    comparison_free(&answers);
    done->plan = NULL;
    job_free(done);
    json_decref(plan.test_case);
    json_decref(owner.observation_schema);
}

/* `wanted` is "score:suspects" for each charge; and then " [kind]" for all of them or none. */
static void assert_charged(const sample *control, sample given, const char *wanted)
{
    standing_set standing = {0};
    buffer verdicts = {0};
    if (control)
        charge_sample(&standing, control, NULL, false);
    charge_sample(&standing, &given, &verdicts, strchr(wanted, '['));
    assert_string_equal(buffer_text(&verdicts), wanted);
    buffer_free(&verdicts);
    standing_free(&standing);
}

#define MUST_BE_400 "{'expect': [{'code': 400}], 'level': 'MUST'}"

UNIT_TEST(expect_overrules_the_majority)
{
    assert_charged(NULL, (sample){MUST_BE_400, {"200", "400", "400"}}, "8:a");
    assert_charged(NULL, (sample){MUST_BE_400, {"200", "200", "200", "400"}}, "8:a 8:b 8:c");
    assert_charged(NULL, (sample){MUST_BE_400, {"200", "200"}}, "8:a 8:b");
    assert_charged(
        NULL, (sample){"{'expect': [{'code': 400}], 'level': 'SHOULD'}", {"200", "400", "400"}},
        "7:a");
    assert_charged(
        NULL, (sample){"{'expect': [{'code': 200}, {'code': 400}]}", {"200", "400", "400", "400"}},
        "");
}

UNIT_TEST(without_expect_only_a_clear_majority_accuses)
{
    assert_charged(NULL, (sample){"{}", {"400", "404", "closed", "400", "200"}}, "6:e");
    assert_charged(NULL, (sample){"{}", {"400", "400", "400", "200", "200"}}, "3:");
    assert_charged(NULL, (sample){"{}", {"400", "200"}}, "3:");
    assert_charged(NULL, (sample){"{}", {"200", "200", "301"}}, "4:c");
    assert_charged(NULL, (sample){"{}", {"400", "400", "400", "500"}}, "1:");
    assert_charged(NULL, (sample){"{}", {"200", "200", "200", "refused_setup", "refused_setup"}},
                   "5:d 5:e");
    assert_charged(NULL, (sample){"{}", {"200", "200", "refused_setup", "refused_setup"}}, "3:");
}

UNIT_TEST(a_crash_comes_first_and_some_outcomes_are_not_compared)
{
    assert_charged(NULL, (sample){MUST_BE_400, {"crashed", "400", "200"}}, "10:a 8:c");
    assert_charged(NULL, (sample){"{}", {"crashed"}}, "10:a");
    assert_charged(NULL, (sample){MUST_BE_400, {"400", "flaky", "unsupported", "inconclusive"}},
                   "");
}

UNIT_TEST(a_deviation_on_a_control_is_set_apart)
{
    const char *usual = "{'code': 200, 'flag': true, 'path': 'x'}";
    sample control = {"{}", {usual, usual, "{'code': 200, 'flag': false, 'path': 'x'}"}};
    assert_charged(&control, control, "4:c(standing)");
    assert_charged(&control,
                   (sample){"{}", {usual, usual, "{'code': 200, 'flag': false, 'path': 'y'}"}},
                   "4:c");
}

UNIT_TEST(a_habit_that_breaks_a_must_weighs_as_one)
{
    const char *usual = "{'code': 200, 'flag': true}", *odd = "{'code': 200, 'flag': false}";
    sample control = {"{}", {usual, usual, odd}};
    assert_charged(&control,
                   (sample){"{'expect': [{'flag': true}], 'level': 'MUST'}", {usual, usual, odd}},
                   "9:c(standing) [flag=false]");
}

UNIT_TEST(a_kind_names_what_was_expected_whatever_the_others_answer)
{
    const char *keys = "{'expect': [{'code': {'min': 500, 'max': 504}}], 'level': 'MUST'}";
    const char *wanted = "6:a [code=550 instead of 500..504]";
    assert_charged(NULL, (sample){keys, {"550"}}, wanted);
    assert_charged(NULL, (sample){keys, {"550", "501", "503"}}, wanted);
    assert_charged(NULL, (sample){keys, {"250", "closed"}},
                   "8:a [accepts with code=250] 9:b [closed instead of refusing]");
}

UNIT_TEST(a_kind_is_worded_against_the_nearest_expected_answer)
{
    const char *keys = "{'expect': [{'code': 400}, {'code': 200, 'path': 'x'}], 'level': 'MUST'}";
    assert_charged(NULL, (sample){keys, {"{'code': 200, 'path': 'y', 'flag': true}"}},
                   "8:a [path differs]");
}

UNIT_TEST(a_habit_in_one_cell_excuses_no_other)
{
    const char *usual = "{'rows': ['a 1 x y', 'b 1 x y']}";
    sample control = {"{}", {usual, usual, "{'rows': ['a 2 x y', 'b 1 x y']}"}};
    assert_charged(&control, (sample){"{}", {usual, usual, "{'rows': ['a 3 x y', 'b 1 x y']}"}},
                   "4:c(standing)");
    assert_charged(&control, (sample){"{}", {usual, usual, "{'rows': ['a 2 x z', 'b 1 x y']}"}},
                   "4:c");
    assert_charged(&control, (sample){"{}", {usual, usual, "{'rows': ['a 1 x y', 'b 2 x y']}"}},
                   "4:c");
    assert_charged(&control, (sample){"{}", {usual, usual, "{'rows': ['a 1 x y', 'c 2 z']}"}},
                   "4:c [rows: sort differs]");
}

UNIT_TEST(a_judged_only_field_is_in_a_kind_only_if_expect_names_it)
{
    const char *usual = "{'code': 200, 'path': 'x', 'size': 1}";
    const char *larger = "{'code': 200, 'path': 'x', 'size': 2}";
    assert_charged(NULL, (sample){"{}", {usual, larger, "{'code': 200, 'path': 'y', 'size': 3}"}},
                   "4:c [path differs]");
    assert_charged(NULL, (sample){"{'expect': [{'size': 1}]}", {usual, larger}},
                   "5:b [size differs]");
}

#define BREAKS(keys)                                                                               \
    "{'code': 200, 'broken': [{'does': 'err', 'harm': 'bad reply', 'level': 'MUST', " keys "}]}"
#define CITES(section) "'cites': [{'rfc': 1, 'section': '" section "'}]"

UNIT_TEST(a_rule_hides_only_an_expect_of_its_own_section)
{
    const char *keys = "{'expect': [{'code': 400}], 'level': 'SHOULD', " CITES("2") "}";
    assert_charged(NULL, (sample){keys, {BREAKS(CITES("2"))}}, "9:a [err]");
    assert_charged(NULL, (sample){keys, {BREAKS(CITES("3"))}},
                   "5:a [accepts with code=200] 9:a [err]");
}

UNIT_TEST(a_rule_that_restates_keeps_the_kind_that_baselines_know)
{
    const char *breaking = BREAKS("'restates': true");
    assert_charged(NULL, (sample){"{}", {breaking, "400", "400"}}, "9:a [accepts with code=200]");
    assert_charged(NULL, (sample){"{}", {breaking}}, "9:a [err]");
    assert_charged(NULL, (sample){"{'expect': [{'code': 200}]}", {breaking, "200"}}, "9:a [err]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expect_overrules_the_majority),
        cmocka_unit_test(without_expect_only_a_clear_majority_accuses),
        cmocka_unit_test(a_crash_comes_first_and_some_outcomes_are_not_compared),
        cmocka_unit_test(a_deviation_on_a_control_is_set_apart),
        cmocka_unit_test(a_habit_that_breaks_a_must_weighs_as_one),
        cmocka_unit_test(a_kind_names_what_was_expected_whatever_the_others_answer),
        cmocka_unit_test(a_kind_is_worded_against_the_nearest_expected_answer),
        cmocka_unit_test(a_habit_in_one_cell_excuses_no_other),
        cmocka_unit_test(a_judged_only_field_is_in_a_kind_only_if_expect_names_it),
        cmocka_unit_test(a_rule_hides_only_an_expect_of_its_own_section),
        cmocka_unit_test(a_rule_that_restates_keeps_the_kind_that_baselines_know),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
