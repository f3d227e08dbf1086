#include "unit.h"

#include "case/expect.h"

static bool allows(const char *expect_text, outcome kind, const char *observation_text)
{
    json_t *expect = json_of(expect_text), *observation = json_of(observation_text);
    bool allowed = expect_allows(expect, kind, observation);
    json_decref(expect);
    json_decref(observation);
    return allowed;
}

UNIT_TEST(a_range_holds_both_ends)
{
    const char *range = "[{'code': {'min': 500, 'max': 599}}]";
    assert_false(allows(range, OUTCOME_ANSWERED, "{'code': 499}"));
    assert_true(allows(range, OUTCOME_ANSWERED, "{'code': 500, 'other': 1}"));
    assert_true(allows(range, OUTCOME_ANSWERED, "{'code': 599}"));
    assert_false(allows(range, OUTCOME_ANSWERED, "{'code': 600}"));
    assert_false(allows("[{'code': {'max': 5}}]", OUTCOME_ANSWERED, "{'code': null}"));
}

UNIT_TEST(an_outcome_other_than_answered_must_be_named)
{
    assert_false(allows("[{}]", OUTCOME_CLOSED, "{}"));
    assert_true(allows("[{'code': 1}, {'outcome': 'closed'}]", OUTCOME_CLOSED, "{}"));
    assert_false(allows("[{'outcome': 'closed'}]", OUTCOME_TIMEOUT, "{}"));
}

UNIT_TEST(arrays_match_element_by_element)
{
    const char *expect = "[{'replies': [{'a': 1}, {}]}]";
    assert_true(allows(expect, OUTCOME_ANSWERED, "{'replies': [{'a': 1, 'b': 2}, {'a': 3}]}"));
    assert_false(allows(expect, OUTCOME_ANSWERED, "{'replies': [{'a': 3}, {'a': 1}]}"));
    assert_false(allows(expect, OUTCOME_ANSWERED, "{'replies': [{'a': 1}]}"));
}

static bool holds(const char *partial_text, const char *value_text)
{
    json_t *partial = json_of(partial_text), *value = value_text ? json_of(value_text) : NULL;
    bool matches = partial_matches(partial, value);
    json_decref(partial);
    json_decref(value);
    return matches;
}

UNIT_TEST(conditions_look_into_lists)
{
    assert_true(holds("{'has': {'a': {'min': 2}}}", "[{'a': 1}, {'a': 2}]"));
    assert_false(holds("{'has': 'ab'}", "['abc']"));
    assert_true(holds("{'has': {'has': 'ab'}, 'lacks': 'x'}", "['abc']"));
    assert_false(holds("{'has': {'has': 'ab'}, 'lacks': 'x'}", "['abc', 'x']"));
    assert_true(holds("{'every': 1}", "[]"));
    assert_false(holds("{'every': 1}", "[1, 2]"));
    assert_false(holds("{'all': [{'has': 1}, {'has': 3}]}", "[1, 2]"));
    assert_true(holds("{'any': [{'has': 1}, {'has': 3}]}", "[1, 2]"));
}

UNIT_TEST(conditions_read_all_bytes_of_a_text)
{
    assert_true(holds("{'has': {'hex': 'ff00'}}", "{'hex': '61ff0062'}"));
    assert_false(holds("{'has': '61'}", "{'hex': '61ff0062'}"));
    assert_true(holds("{'matches': 'b$'}", "{'hex': '61ff0062'}"));
    assert_false(holds("{'matches': 'a$'}", "{'hex': '610062'}"));
}

UNIT_TEST(a_missing_field_is_absent_and_lacks_everything)
{
    assert_true(holds("{'absent': true}", NULL));
    assert_true(holds("{'a': {'absent': true}}", "{'a': null}"));
    assert_false(holds("{'absent': true}", "[]"));
    assert_true(holds("{'absent': false}", "{'b': 1}"));
    assert_true(holds("{'lacks': 1}", NULL));
    assert_false(holds("{'every': 1}", NULL));
}

UNIT_TEST(a_member_hides_the_condition_of_its_name)
{
    assert_true(holds("{'any': true}", "{'any': true}"));
    assert_false(holds("{'lacks': 1}", "{'lacks': 2}"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_holds_both_ends),
        cmocka_unit_test(conditions_look_into_lists),
        cmocka_unit_test(conditions_read_all_bytes_of_a_text),
        cmocka_unit_test(a_missing_field_is_absent_and_lacks_everything),
        cmocka_unit_test(a_member_hides_the_condition_of_its_name),
        cmocka_unit_test(an_outcome_other_than_answered_must_be_named),
        cmocka_unit_test(arrays_match_element_by_element)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
