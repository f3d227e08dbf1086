#include "unit.h"

#include "case/partial.h"
#include "engine/result.h"

static result answer(const char *text)
{
    json_t *observation = json_of(text);
    result made = {.kind = OUTCOME_ANSWERED, .observation = json_canonical(observation)};
    json_decref(observation);
    return made;
}

static bool repeats(const char *expect, const char *before, const char *now)
{
    json_t *schema = json_of("{'properties': {'broken': {'rules': true}, 'rows': {'items': "
                             "{'properties': {'a': {'compared': false}, 'code': {}, 'z': "
                             "{'compared': false}}}}}}");
    json_t *allowed = expect ? json_of(expect) : NULL;
    result earlier = answer(before), latest = answer(now);
    bool same = result_repeats(schema, allowed, &earlier, &latest);
    result_free(&earlier);
    result_free(&latest);
    json_decref(allowed);
    json_decref(schema);
    return same;
}

UNIT_TEST(a_judged_only_field_may_change_unless_expect_minds)
{
    const char *one = "{'rows': [{'a': [']', {}], 'code': 1, 'z': 1}]}";
    const char *other = "{'rows': [{'code': 1, 'z': 2}]}";
    assert_true(repeats(NULL, one, other));
    assert_true(repeats("[{'rows': [{'code': 1}]}]", one, other));
    assert_false(repeats("[{'rows': [{'z': 1}]}]", one, other));
    assert_false(repeats(NULL, one, "{'rows': [{'code': 12, 'z': 1}]}"));
    assert_false(repeats(NULL, one, "{'rows': [{'z': 1}]}"));
    assert_false(repeats(NULL, one, "{'rows': [{'code': 1}, {'code': 1}]}"));
    assert_false(repeats(NULL, one, "{}"));
}

UNIT_TEST(only_a_result_from_before_the_rules_may_lack_one)
{
    const char *breaking = "{'broken': [{}], 'rows': [{'code': 1, 'z': 1}]}";
    assert_true(repeats(NULL, "{'rows': [{'code': 1}]}", breaking));
    assert_false(repeats(NULL, "{'rows': [{'code': 1, 'z': 1}]}", breaking));
}

static bool view_meets(const char *wanted)
{
    json_t *partial = json_of(wanted), *seen = json_of("{'rows': [2], 'all_rows': [1, 2, 3]}");
    bool met = partial_matches_member(partial, seen, "rows");
    json_decref(partial);
    json_decref(seen);
    return met;
}

UNIT_TEST(a_filtered_view_is_met_by_its_whole_and_by_what_lies_between)
{
    assert_true(view_meets("[2]") && view_meets("[1, 2, 3]") && view_meets("[2, 3]"));
    assert_true(view_meets("{'has': 3}"));
    assert_false(view_meets("[]") || view_meets("[1, 3]") || view_meets("[2, 4]"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_judged_only_field_may_change_unless_expect_minds),
        cmocka_unit_test(only_a_result_from_before_the_rules_may_lack_one),
        cmocka_unit_test(a_filtered_view_is_met_by_its_whole_and_by_what_lies_between),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
