#include "unit.h"

#include "base/json_reader.h"

#include <stdlib.h>
#include <string.h>

static void assert_abridged(const char *text, const char *wanted)
{
    json_reader reader;
    failure why;
    assert_true(json_reader_open(&reader, "/dev/null", &why));
    fclose(reader.file);
    reader.file = fmemopen((char *)text, strlen(text), "r");
    reader.abridged_key = "ids";
    reader.most_listed = 2;
    assert_true(json_reader_skip(&reader, &why));
    assert_string_equal(reader.text.data, wanted);
    json_reader_close(&reader);
}

static void only_the_named_array_is_abridged(void **state)
{
    (void)state;
    assert_abridged("{\"ids\":[1,2,3,4],\"z\":[1,2,3]}", "{\"ids\":[1,2],\"z\":[1,2,3]}");
    assert_abridged("{\"ids\" : [\"a,]\",[1,2,3],\"\\\"]\"\n]}", "{\"ids\" : [\"a,]\",[1,2,3]]}");
    const char *whole[] = {"{\"ids\":[1,2]}", "{\"ids\":[]}", "{\"kids\":[1,2,3]}",
                           "{\"a\":{\"ids\":[1,2,3]}}", "{\"a\":\"ids\",\"b\":[1,2,3]}"};
    for (size_t i = 0; i < sizeof whole / sizeof *whole; i++)
        assert_abridged(whole[i], whole[i]);
}

static void what_is_dropped_takes_no_memory(void **state)
{
    (void)state;
    buffer text = {0};
    buffer_add_text(&text, "{\"ids\":[0");
    while (text.size <= MAX_RECORD_SIZE)
        buffer_add_text(&text, ",1234567");
    buffer_add_text(&text, "]}");
    assert_abridged(text.data, "{\"ids\":[0,1234567]}");
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_named_array_is_abridged),
                                       cmocka_unit_test(what_is_dropped_takes_no_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
