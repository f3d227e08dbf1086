#include "unit.h"

#include "base/json_quick.h"
#include "base/memory.h"

#include <string.h>

UNIT_TEST(everyday_json_is_read_as_jansson_reads_it)
{
    static const char *const texts[] = {
        " {\"a\": [0, -12, true, false, null, {}, []],\r\n\t\"\": \"\"} ", "999999999999999999",
        "\"a\\n\\\"\\\\\\/\\tb \xc3\xa9\""};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        json_t *quick = json_parse_quickly(texts[i], strlen(texts[i]));
        json_t *slow = json_loads(texts[i], JSON_DECODE_ANY, NULL);
        assert_true(json_equal(quick, slow));
        json_decref(quick);
        json_decref(slow);
    }
}

UNIT_TEST(what_is_rare_or_malformed_is_left_to_jansson)
{
    static const char *const texts[] = {"1.5",
                                        "[1e3]",
                                        "01",
                                        "-",
                                        "9223372036854775808",
                                        "\"\\u0041\"",
                                        "\"\xc3\"",
                                        "\"\n\"",
                                        "\"a\\",
                                        "[1,]",
                                        "[1 2]",
                                        "{\"a\"}",
                                        "{\"a\":1,\"a\":1}",
                                        "{} x",
                                        "tru",
                                        " "};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_null(json_parse_quickly(texts[i], strlen(texts[i])));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everyday_json_is_read_as_jansson_reads_it),
        cmocka_unit_test(what_is_rare_or_malformed_is_left_to_jansson),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
