#include "stage/records.h"

#include "base/files.h"
#include "base/json_reader.h"
#include "case/schema.h"
#include "engine/expansion.h"

#include <string.h>
#include <strings.h>

#define CITE_KEYS                                                                                  \
    "\"rfc\":{\"type\":\"integer\",\"minimum\":1},\"spec\":{\"type\":\"string\"},"                 \
    "\"section\":{\"type\":\"string\"}"

static const char constraint_schema_text[] =
    "{\"type\":\"object\",\"required\":[\"id\",\"section\",\"sentence\"],\"properties\":{" CITE_KEYS
    ",\"id\":{\"type\":\"string\",\"pattern\":\"^[A-Za-z0-9.-]{1,40}$\"},"
    "\"sentence\":{\"type\":\"string\"},\"file\":{\"type\":\"string\"},"
    "\"class\":{\"type\":[\"string\",\"null\"]},\"level\":{\"type\":[\"string\",\"null\"]},"
    "\"implied\":{\"type\":\"boolean\"},\"rule\":{\"type\":\"string\"},"
    "\"cases\":{\"type\":\"array\"},\"references\":{\"type\":\"array\",\"items\":{"
    "\"type\":\"object\",\"required\":[\"section\"],\"properties\":{" CITE_KEYS "}}}}}";

typedef struct {
    json_t *schema;
    spec_library *library;
} constraint_checker;

static bool check_constraint(const void *context, const json_t *earlier, json_t *constraint,
                             failure *why)
{
    const constraint_checker *checker = context;
    if (!schema_validate(checker->schema, constraint, why))
        return false;
    const char *id = json_text_at(constraint, "id", "");
    for (size_t i = 0; i < json_array_size(earlier); i++)
        if (strcasecmp(json_text_at(json_array_get(earlier, i), "id", ""), id) == 0)
            return bad_input(why, "id: %s is used twice", id);
    const char *file = json_text_at(constraint, "file", NULL);
    return !file || library_open(checker->library, file, why) || failed_at(why, "file: ");
}

static bool check_case(const void *context, const json_t *earlier, json_t *test_case, failure *why)
{
    const driver *owner = context;
    const char *name = json_text_at(test_case, "driver", owner->calls.name);
    if (strcmp(name, owner->calls.name) != 0)
        return bad_input(why, "driver: must be %s, as --driver says", owner->calls.name);
    for (size_t i = 0; i < json_array_size(earlier); i++)
        if (json_equal(json_object_get(json_array_get(earlier, i), "test_id"),
                       json_object_get(test_case, "test_id")))
            return bad_input(why, "test_id: it is used twice");
    return case_expand(owner, test_case, MAX_SWEEP_CASES, NULL, NULL, why);
}

typedef bool (*record_check)(const void *context, const json_t *earlier, json_t *record,
                             failure *why);

static bool read_all(const char *path, record_check check, const void *context, json_t *records,
                     failure *why)
{
    json_reader reader;
    json_t *record = NULL;
    bool read = json_reader_open(&reader, path, why);
    while (read && (read = json_reader_next(&reader, &record, why)) && record) {
        read = !check || check(context, records, record, why) || json_reader_locate(&reader, why);
        json_array_append_new(records, record);
    }
    json_reader_close(&reader);
    return read;
}

bool records_read(const char *path, json_t *records, failure *why)
{
    return read_all(path, NULL, NULL, records, why);
}

bool constraints_read(const char *path, spec_library *library, json_t *constraints, failure *why)
{
    constraint_checker checker = {json_loads(constraint_schema_text, 0, NULL), library};
    bool read = read_all(path, check_constraint, &checker, constraints, why);
    json_decref(checker.schema);
    return read && (json_array_size(constraints) || bad_input(why, "%s: no constraints", path));
}

bool cases_read(const char *path, const driver *owner, json_t *cases, failure *why)
{
    return read_all(path, check_case, owner, cases, why) &&
           (json_array_size(cases) || bad_input(why, "%s: no cases", path));
}

bool records_write(const char *path, const json_t *records, failure *why)
{
    buffer text = {0};
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_add(&text, json_array_get(records, i));
        buffer_add_text(&text, "\n");
    }
    bool written = file_replace(path, text.data, text.size, why);
    buffer_free(&text);
    return written;
}
