/* The reader of suites and run folders, our own JSON parser and writer, and the skimmer, against
 * Jansson. */
#include "base/json_quick.h"
#include "base/json_reader.h"
#include "base/skim.h"
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static const char *const keys[] = {"test_id", "expect"};

static void require_equal(const char *text, size_t size, const json_t *value)
{
    json_t *read = json_loadb(text, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    REQUIRE(json_equal(read, value));
    json_decref(read);
}

static void write_and_skim(const json_t *object)
{
    char *line = json_canonical(object);
    require_equal(line, strlen(line), object);
    text_span spans[2];
    skim_members(line, keys, 2, spans);
    for (size_t i = 0; i < 2; i++) {
        const json_t *member = json_object_get(object, keys[i]);
        REQUIRE(!member == !spans[i].start);
        if (member)
            require_equal(spans[i].start, spans[i].size, member);
    }
    free(line);
}

static void skim_anything(const uint8_t *data, size_t size)
{
    char *text = exact_text(data, size);
    text_span spans[2];
    skim_members(text, keys, 2, spans);
    buffer name = {0};
    REQUIRE(strlen(skim_name(&name, spans[0])) <= size);
    buffer_free(&name);
    free(text);
}

static void parse_quickly(const char *text, size_t size)
{
    json_t *quick = json_parse_quickly(text, size);
    json_t *slow = json_loadb(text, size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
    REQUIRE(!quick || json_equal(quick, slow));
    json_decref(quick);
    json_decref(slow);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_reader reader;
    json_t *object;
    failure why;
    REQUIRE(json_reader_open(&reader, file_holding(data, size), &why));
    reader.abridged_key = size % 2 ? keys[1] : NULL;
    reader.most_listed = 1;
    while (json_reader_next(&reader, &object, &why) && object) {
        parse_quickly(reader.text.data, reader.text.size);
        write_and_skim(object);
        failure_set(&why, STATUS_BAD_INPUT, "expect[0].code: wrong");
        json_reader_locate(&reader, &why);
        json_decref(object);
    }
    json_reader_close(&reader);
    skim_anything(data, size);
    parse_quickly((const char *)data, size);
    return 0;
}
