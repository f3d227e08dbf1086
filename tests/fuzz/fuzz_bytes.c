/* The bytes notation: reading any, and writing any bytes so that they read back the same. */
#include "base/bytes.h"
#include "base/memory.h"
#include "base/text.h"
#include "case/bytes_notation.h"
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static void read_notation(const char *text, size_t text_size)
{
    json_t *notation = json_loadb(text, text_size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    size_t size;
    if (notation && bytes_measure(notation, &size, &(failure){0})) {
        REQUIRE(size <= MAX_BYTES_SIZE);
        char *expanded = reallocate(NULL, size + 1, 1);
        REQUIRE(bytes_expand(notation, expanded) == expanded + size);
        free(expanded);
    }
    json_decref(notation);
}

static void read_back(json_t *notation, const char *data, size_t size)
{
    buffer read = {0};
    REQUIRE(bytes_add(&read, notation, &(failure){0}));
    REQUIRE(read.size == size && memcmp(buffer_text(&read), data, size) == 0);
    buffer_free(&read);
    json_decref(notation);
}

static void show(const char *data, size_t size)
{
    buffer shown = {0};
    add_escaped(&shown, data, size, 64);
    add_printable(&shown, data, size);
    for (size_t i = 0; i < shown.size; i++)
        REQUIRE((uint8_t)shown.data[i] >= ' ' || shown.data[i] == '\t');
    json_t *is_utf8 = json_stringn(buffer_text(&shown), shown.size);
    REQUIRE(is_utf8);
    json_decref(is_utf8);
    buffer_free(&shown);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    read_notation(text, size);
    read_back(bytes_notation(text, size), text, size);
    read_back(bytes_to_json(text, size), text, size);
    show(text, size);
    return 0;
}
