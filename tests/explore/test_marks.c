#include "case/retouch.h"
#include "explore/change_words.h"
#include "explore/marks.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static const char schema_text[] =
    "{\"properties\":{\"stream\":{\"type\":\"bytes\"},\"ttl\":{\"type\":\"integer\"},"
    "\"fields\":{\"type\":\"array\",\"items\":{\"type\":\"array\",\"minItems\":2,\"maxItems\":2,"
    "\"items\":{\"type\":\"bytes\"}}}}}";

#define STREAM(text) "{\"stream\":\"" text "\"}"
#define REQUEST(fields) STREAM("GET /a V1\\r\\n" fields "\\r\\n")
#define PLAIN REQUEST("Host: a\\r\\nLength: 5\\r\\n")

typedef enum { MARKS, WORDS, SIGNS } form;

static char *said(form wanted, const char *before_text, const char *after_text)
{
    json_t *schema = json_loads(schema_text, 0, NULL), *vocabulary = json_object();
    json_t *plain = json_loads(PLAIN, 0, NULL);
    json_t *before = json_loads(before_text, JSON_ALLOW_NUL, NULL);
    json_t *after = json_loads(after_text, JSON_ALLOW_NUL, NULL);
    assert_true(before && after);
    vocabulary_learn(vocabulary, schema, plain);
    place *change = change_between(schema, before, after);
    json_t *marks = marks_of(change, vocabulary);
    const json_t *first = json_object_iter_value(json_object_iter(marks));
    char *text = wanted == MARKS   ? marks_text(marks)
                 : wanted == WORDS ? change_in_words(change)
                                   : strdup(json_string_value(json_object_get(first, "signs")));
    place_free(change);
    json_decref(json_pack("[oooooo]", schema, vocabulary, plain, before, after, marks));
    return text;
}

static bool are_marked_alike(const char *one, const char *other)
{
    char *first = said(MARKS, PLAIN, one), *second = said(MARKS, PLAIN, other);
    assert_true(*first && *second);
    bool alike = strcmp(first, second) == 0;
    free(first);
    free(second);
    return alike;
}

static void an_odd_byte_is_one_change_in_whichever_value(void **state)
{
    (void)state;
    const char *in_host = REQUEST("Host: a\\u0001\\r\\nLength: 5\\r\\n");
    assert_true(are_marked_alike(in_host, REQUEST("Host: a\\r\\nLength: \\u00025\\r\\n")));
    assert_true(
        are_marked_alike(in_host, REQUEST("Host: a\\r\\nNew: b\\u0003\\r\\nLength: 5\\r\\n")));
    assert_false(are_marked_alike(in_host, REQUEST("Host\\u0001: a\\r\\nLength: 5\\r\\n")));
    assert_false(are_marked_alike(in_host, REQUEST("Host: a\\u0000\\r\\nLength: 5\\r\\n")));
}

static void a_plain_byte_goes_by_its_line(void **state)
{
    (void)state;
    const char *letter = REQUEST("Host: a\\r\\nLength: 5x\\r\\n");
    assert_true(are_marked_alike(letter, REQUEST("Host: a\\r\\nLength: x5\\r\\n")));
    assert_false(are_marked_alike(letter, REQUEST("Host: ax\\r\\nLength: 5\\r\\n")));
    assert_false(are_marked_alike(letter, REQUEST("Host: a\\r\\nLength: +5\\r\\n")));
    const char *number = REQUEST("Host: a\\r\\nLength: 256\\r\\n");
    assert_true(are_marked_alike(number, REQUEST("Host: a\\r\\nLength: 7\\r\\n")));
    assert_false(are_marked_alike(number, REQUEST("Host: a\\r\\nLength: 005\\r\\n")));
}

static void a_line_counts_as_repeated_or_lost_however_that_came_about(void **state)
{
    (void)state;
    const char *two_hosts = REQUEST("Host: a\\r\\nHost: b\\r\\nLength: 5\\r\\n");
    assert_true(
        are_marked_alike(two_hosts, REQUEST("Host: a\\r\\nLength: 5\\r\\nLength: 6\\r\\n")));
    assert_true(
        are_marked_alike(REQUEST("Length: 5\\r\\n"), REQUEST("Hostx: a\\r\\nLength: 5\\r\\n")));
}

static void a_space_in_the_empty_line_is_not_one_before_a_number(void **state)
{
    (void)state;
    char *blank = said(MARKS, STREAM("A\\r\\n\\r\\n5\\r\\n"), STREAM("A\\r\\n \\r\\n5\\r\\n"));
    char *number = said(MARKS, STREAM("A\\r\\n\\r\\n5\\r\\n"), STREAM("A\\r\\n\\r\\n 5\\r\\n"));
    assert_string_not_equal(blank, number);
    free(blank);
    free(number);
}

static void a_renamed_line_is_lost_and_gained(void **state)
{
    (void)state;
    char *text = said(MARKS, PLAIN, REQUEST("Length: a\\r\\nLength: 5\\r\\n"));
    assert_non_null(strstr(text, "loses host"));
    assert_non_null(strstr(text, "repeats"));
    free(text);
}

static void assert_signs(const char *after, const char *wanted)
{
    char *text = said(SIGNS, PLAIN, after);
    assert_string_equal(text, wanted);
    free(text);
}

static void signs_are_those_that_a_line_would_not_have_anyway(void **state)
{
    (void)state;
    assert_signs(REQUEST("Host: a ;b;c\\r\\nLength: 5\\r\\n"), " ;");
    assert_signs(REQUEST("Host: a\\u0001\\u0002\\r\\nLength: 5\\r\\n"), "c");
    assert_signs(REQUEST("Host: a\\r\\nNew-One: b\\r\\nLength: 5\\r\\n"), "");
    assert_signs(REQUEST("Host: a\\r\\nNew : b\\r\\nLength: 5\\r\\n"), " ");
}

static void only_a_stand_in_stands_for_many(void **state)
{
    (void)state;
    const char *many[] = {"x", ";\x01", "\x80:", "(: "}, *few[] = {"", "ax", "\xe2\x80\x83", "(a)"};
    for (size_t i = 0; i < sizeof many / sizeof *many; i++) {
        assert_true(stands_for_many(many[i], strlen(many[i])));
        assert_false(stands_for_many(few[i], strlen(few[i])));
    }
}

static void assert_words(const char *before, const char *after, const char *wanted)
{
    char *text = said(WORDS, before, after);
    assert_string_equal(text, wanted);
    free(text);
}

static void a_change_is_worded_by_its_lines(void **state)
{
    (void)state;
    assert_words(PLAIN, REQUEST("Host: a\\r\\nLength: 5\\u001b\\r\\n"),
                 "\"Length: 5\" becomes \"Length: 5\\x1b\"");
    /* The new line begins as the next one does. */
    assert_words(PLAIN, REQUEST("Host: a\\r\\nLength: 6\\r\\nLength: 5\\r\\n"),
                 "a second \"Length: 6\" is added");
    assert_words(PLAIN, REQUEST("Length: 5\\r\\n"), "\"Host: a\" is left out");
    assert_words(PLAIN, REQUEST("Host: a\\nLength: 5\\r\\n"),
                 "\"Host: a\\r\\n\" becomes \"Host: a\\n\"");
    assert_words(PLAIN, REQUEST("Host: aaaaaaaaaaaaaaaaaaaa\\r\\nLength: 5\\r\\n"),
                 "\"Host: a\" becomes \"Host: a[20 times]\"");
    assert_words("{\"fields\":[]}", "{\"fields\":[[\"Host\",\"b\"]]}", "\"Host: b\" is added");
    assert_words("{\"ttl\":1}", "{\"ttl\":0}", "ttl: 1 becomes 0");
}

static void only_unusual_lines_that_both_cases_have_are_their_context(void **state)
{
    (void)state;
    json_t *schema = json_loads(schema_text, 0, NULL), *vocabulary = json_object();
    json_t *plain = json_loads(PLAIN, 0, NULL);
    json_t *ordinary = json_loads(REQUEST("Host: a\\r\\nMode: old\\r\\nLength: 7\\r\\n"), 0, NULL);
    json_t *faulty = json_loads(REQUEST("Host: a\\r\\nMode: old\\r\\nLength: +7\\r\\n"), 0, NULL);
    vocabulary_learn(vocabulary, schema, plain);
    char *text = context_in_words(schema, ordinary, faulty, vocabulary);
    assert_string_equal(text, "beside \"Mode: old\"");
    assert_null(context_in_words(schema, plain, faulty, vocabulary));
    free(text);
    json_decref(json_pack("[ooooo]", schema, vocabulary, plain, ordinary, faulty));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_odd_byte_is_one_change_in_whichever_value),
        cmocka_unit_test(a_plain_byte_goes_by_its_line),
        cmocka_unit_test(a_line_counts_as_repeated_or_lost_however_that_came_about),
        cmocka_unit_test(a_space_in_the_empty_line_is_not_one_before_a_number),
        cmocka_unit_test(a_renamed_line_is_lost_and_gained),
        cmocka_unit_test(signs_are_those_that_a_line_would_not_have_anyway),
        cmocka_unit_test(only_a_stand_in_stands_for_many),
        cmocka_unit_test(a_change_is_worded_by_its_lines),
        cmocka_unit_test(only_unusual_lines_that_both_cases_have_are_their_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
