#include "case/candidates.h"
#include "case/change_text.h"
#include "unit.h"

static const char schema_text[] =
    "{'required': ['text'], 'properties': {'text': {'type': 'bytes'},"
    " 'verb': {'type': 'bytes', 'default': 'get'},"
    " 'fields': {'items': {'minItems': 2, 'maxItems': 2, 'items': {'type': 'bytes'}}},"
    " 'items': {'items': {'anyOf': [{'type': 'integer'}, {'type': 'bytes'}]}}}}";

static void assert_worded(void (*add)(buffer *, const place *), const char *pair_text,
                          const char *wanted)
{
    json_t *schema = json_of(schema_text), *pair = json_of(pair_text);
    place *change = change_between(schema, json_array_get(pair, 0), json_array_get(pair, 1));
    buffer text = {0};
    add(&text, change);
    assert_string_equal(buffer_text(&text), wanted);
    buffer_free(&text);
    place_free(change);
    json_decref(pair);
    json_decref(schema);
}

UNIT_TEST(a_change_is_named_without_its_position)
{
    assert_worded(change_add_name, "[{'items': [1, 3]}, {'items': [1, 2, 3]}]", "items gains 2");
    assert_worded(change_add_name, "[{}, {'items': [2]}]", "items gains 2");
    assert_worded(change_add_name, "[{'fields': [['a', 'b']]}, {'fields': []}]",
                  "fields loses [\"a\",\"b\"]");
    assert_worded(change_add_name, "[{}, {'verb': 'put'}]", "verb: \"get\" becomes \"put\"");
}

UNIT_TEST(another_notation_or_a_default_spelt_out_is_no_change)
{
    assert_worded(change_add_name,
                  "[{'text': 'aab'}, {'text': [{'repeat': 'a', 'count': 2}, {'hex': '62'}],"
                  " 'verb': 'get'}]",
                  "");
}

UNIT_TEST(text_is_compared_by_line)
{
    assert_worded(
        change_add_diff,
        "[{'text': 'first\\nlast line'}, {'text': ['first\\n', {'hex': 'ff0a'}, 'last line']}]",
        "  text:\n    \"first\\n\"\n+   [{\"hex\":\"ff\"},\"\\n\"]\n    \"last line\"\n");
}

/* Each option on its own, without repeats. */
static void assert_smaller(const char *pair_text, size_t way, const char *plain_text,
                           const char *wanted_text)
{
    json_t *schema = json_of(schema_text), *pair = json_of(pair_text), *plain = json_of(plain_text);
    json_t *wanted = json_of(wanted_text), *found = json_object();
    candidates options;
    candidates_list(&options, schema, pair, &(freedom){true, true, GRAIN_BYTES, plain, false}, way);
    for (size_t i = 0; i < options.all.count; i++) {
        pair_size size;
        json_t *smaller = candidates_apply(&options, &(list){options.all.items + i, 1, 1}, &size);
        char *key = json_canonical(smaller);
        json_object_set_new(found, key, smaller);
        free(key);
    }
    for (size_t i = 0; i < json_array_size(wanted); i++) {
        char *key = json_canonical(json_array_get(wanted, i));
        assert_non_null(json_object_get(found, key));
        free(key);
    }
    assert_int_equal(json_object_size(found), json_array_size(wanted));
    candidates_free(&options);
    json_decref(json_pack("[ooooo]", schema, pair, plain, wanted, found));
}

UNIT_TEST(both_drop_a_part_but_never_a_plain_one_or_one_with_a_default)
{
    assert_smaller("[{'verb': 'put', 'items': [1, 2]}, {'verb': 'put', 'items': [1, 2, 3]}]",
                   MOVE_DROP, "[{'items': [2]}]",
                   "[[{'verb': 'put', 'items': [2]}, {'verb': 'put', 'items': [2, 3]}]]");
}

UNIT_TEST(the_ordinary_input_takes_edits_over_but_not_the_last)
{
    assert_smaller("[{}, {'verb': 'put', 'items': [1]}]", MOVE_ADOPT, "[]",
                   "[[{'verb': 'put'}, {'verb': 'put', 'items': [1]}],"
                   " [{'items': [1]}, {'verb': 'put', 'items': [1]}]]");
}

UNIT_TEST(a_cut_spares_what_is_shared_and_empties_nothing)
{
    assert_smaller("[{'text': 'keep'}, {'text': 'keep', 'items': ['ab']}]",
                   MOVE_COUNT + GRAIN_BYTES, "[]",
                   "[[{'text': 'keep'}, {'text': 'keep', 'items': ['a']}],"
                   " [{'text': 'keep'}, {'text': 'keep', 'items': ['b']}]]");
}

static json_t *random_input(uint64_t *seed)
{
    static const char *const lines[] = {"a\n", "bb\n", "a line\n", "a lane\n"};
    json_t *items = json_array();
    buffer text = {0};
    for (size_t count = random_below(seed, 80); count > 0; count--)
        json_array_append_new(items, json_integer((json_int_t)random_below(seed, 4)));
    for (size_t count = random_below(seed, 6); count > 0; count--)
        buffer_add_text(&text, lines[random_below(seed, 4)]);
    json_t *input = json_pack("{ss so}", "text", buffer_text(&text), "items", items);
    buffer_free(&text);
    return input;
}

UNIT_TEST(taking_every_edit_over_gives_the_second_input)
{
    uint64_t seed = 1;
    json_t *schema = json_of(schema_text);
    for (int round = 0; round < 200; round++) {
        json_t *first = random_input(&seed), *second = random_input(&seed), *before, *after;
        place *change = change_between(schema, first, second);
        list places = {0};
        change_list_places(change, MOVE_ADOPT, NULL, &places);
        assert_int_equal(places.count, change->edits);
        change_apply(change, MOVE_ADOPT, &places, &before, &after);
        assert_true(json_equal(after, second));
        assert_int_equal(change_distance(schema, before, second), 0);
        list_free(&places, NULL);
        place_free(change);
        json_decref(json_pack("[oooo]", first, second, before, after));
    }
    json_decref(schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_is_named_without_its_position),
        cmocka_unit_test(another_notation_or_a_default_spelt_out_is_no_change),
        cmocka_unit_test(text_is_compared_by_line),
        cmocka_unit_test(both_drop_a_part_but_never_a_plain_one_or_one_with_a_default),
        cmocka_unit_test(the_ordinary_input_takes_edits_over_but_not_the_last),
        cmocka_unit_test(a_cut_spares_what_is_shared_and_empties_nothing),
        cmocka_unit_test(taking_every_edit_over_gives_the_second_input)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
