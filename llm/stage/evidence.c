#include "stage/evidence.h"

#include "base/memory.h"
#include "base/text.h"
#include "case/test_case.h"
#include "stage/excerpts.h"
#include "stage/records.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SHOWN_SIZE = 4000 };

bool run_open_finished(run_folder *run, const char *path, failure *why)
{
    return run_folder_open(run, path, why) &&
           (run_is_complete(run) ||
            bad_input(why, "%s is not finished; `cornercase run --resume` goes on with it", path));
}

bool run_records_read(const run_folder *run, const char *name, json_t *records, failure *why)
{
    char *path = run_file(run, name);
    bool read = records_read(path, records, why);
    free(path);
    return read;
}

json_t *records_by_test_id(const json_t *records)
{
    json_t *index = json_object();
    for (size_t i = 0; i < json_array_size(records); i++) {
        char *id = case_id(json_array_get(records, i));
        json_object_set(index, id, json_array_get(records, i));
        free(id);
    }
    return index;
}

static size_t character_start(const char *text, size_t at)
{
    while (at && (text[at] & 0xc0) == 0x80)
        at--;
    return at;
}

void evidence_write_text(buffer *out, const char *text)
{
    size_t size = strlen(text);
    if (size > MAX_SHOWN_SIZE) {
        size_t head = character_start(text, MAX_SHOWN_SIZE / 2);
        size_t tail = character_start(text, size - MAX_SHOWN_SIZE / 2);
        buffer_format(out, "%.*s[%zu bytes left out]", (int)head, text, tail - head);
        text += tail;
    }
    buffer_format(out, "%s%s", text, ends_with(text, "\n") ? "" : "\n");
}

void evidence_write_json(buffer *out, const char *label, const json_t *value)
{
    buffer text = {0};
    json_add(&text, value);
    buffer_add_text(out, label);
    evidence_write_text(out, buffer_text(&text));
    buffer_free(&text);
}

void evidence_write_answers(buffer *out, const json_t *anomaly)
{
    const json_t *groups = json_object_get(anomaly, "groups");
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i), *names = json_object_get(group, "targets");
        for (size_t j = 0; j < json_array_size(names); j++) {
            buffer_add_text(out, j ? ", " : "- ");
            json_add_plain(out, json_array_get(names, j));
        }
        buffer_format(out, ": %s", json_text_at(group, "outcome", ""));
        evidence_write_json(out, " ", json_object_get(group, "observation"));
    }
}

void evidence_write_case(buffer *out, spec_library *library, const json_t *test_case)
{
    const json_t *cite = json_array_get(json_object_get(test_case, "cites"), 0);
    char *id = case_id(test_case), *place = case_section(test_case);
    char *marked =
        json_object_get(test_case, "constraint") ? NULL : library_cited_sentence(library, cite);
    const char *const lines[][2] = {
        {"Cites", place},
        {"Constraint", json_text_at(test_case, "constraint", marked)},
        {"Its author says", json_text_at(test_case, "description", "")}};
    buffer_format(out, "### %s\n", id);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (lines[i][1] && *lines[i][1])
            buffer_format(out, "%s: %s\n", lines[i][0], lines[i][1]);
    json_t *input = case_input(test_case);
    evidence_write_json(out, "Case: ", input);
    json_decref(input);
    free(marked);
    free(place);
    free(id);
}

void evidence_set_context(const stage_tools *tools, const json_t *cases, json_t *values)
{
    excerpts sections = {0};
    json_t *first_cites = json_array(), *cite;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        size_t place;
        json_array_foreach (json_object_get(json_array_get(cases, i), "cites"), place, cite) {
            if (!json_object_get(cite, "rfc") && !json_object_get(cite, "spec"))
                continue;
            excerpts_add(&sections, tools->library, cite);
            if (!place)
                json_array_append(first_cites, cite);
        }
    }
    excerpts_add_governing(&sections, tools, first_cites, json_array_size(first_cites));
    excerpts_set(&sections, values, "context");
    json_decref(first_cites);
}
