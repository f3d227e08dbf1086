#include "report/coverage.h"

#include "base/skim.h"
#include "case/test_case.h"
#include "report/coverage_outline.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Cases that are alike in driver, tag and cites. Only the first is parsed. */
typedef struct {
    json_t *section, *constraint; /* borrowed; the constraint may be NULL */
    json_t *mentioned;            /* the other sections that they cite, by name */
    const char *side;             /* or NULL */
    json_int_t count;
} case_kind;

typedef struct {
    json_t *sections, *constraints; /* by key */
    json_t *constraint_ids;         /* a set */
    json_t *kind_numbers;           /* by the text that makes cases alike */
    list kinds;
    json_t *cases_by_driver;
    json_int_t unlisted;
    const char *first_driver;
} tally;

/* Sides are counted within a section: a constraint's valid case may cite another than its invalid
 * one. NULL if the case names no constraint. */
static json_t *constraint_of(tally *self, const json_t *test_case, const json_t *section)
{
    const char *driver_name = json_text_at(section, "driver", "");
    char *id = case_constraint_id(test_case), *whole_id = format_text("%s %s", driver_name, id);
    char *place = format_text("%s %s", driver_name, json_text_at(section, "name", ""));
    char *key = format_text("%s\n%s", place, id);
    const char *text =
        json_text_at(test_case, "constraint", json_text_at(test_case, "description", ""));
    if (*id && !json_object_get(self->constraints, key)) {
        json_object_set_new(self->constraints, key,
                            json_pack("{ss ss ss}", "section", place, "id", id, "text", text));
        json_object_set_new(self->constraint_ids, whole_id, json_true());
    }
    json_t *constraint = json_object_get(self->constraints, key);
    free(key);
    free(place);
    free(whole_id);
    free(id);
    return constraint;
}

static const char *side_of(const json_t *test_case)
{
    const char *side = strrchr(json_text_at(test_case, "tag", ""), '_');
    if (side && strcasecmp(side, "_positive") == 0)
        return "positive";
    return side && strcasecmp(side, "_negative") == 0 ? "negative" : NULL;
}

static bool add_kind(tally *self, const json_reader *reader, const char *likeness, failure *why)
{
    json_t *test_case;
    if (!json_reader_parse(reader, &test_case, why))
        return false;
    const char *driver_name = json_text_at(test_case, "driver", "");
    const json_t *cites = json_object_get(test_case, "cites");
    case_kind *kind = allocate(sizeof *kind);
    kind->section = outline_section(self->sections, driver_name, json_array_get(cites, 0));
    kind->constraint = constraint_of(self, test_case, kind->section);
    kind->mentioned = json_object();
    for (size_t i = 1; i < json_array_size(cites); i++) {
        json_t *other = outline_section(self->sections, driver_name, json_array_get(cites, i));
        if (other != kind->section)
            json_object_set(kind->mentioned, json_text_at(other, "name", ""), other);
    }
    kind->side = side_of(test_case);
    kind->count = 1;
    json_object_set_new_nocheck(self->kind_numbers, likeness,
                                json_integer((json_int_t)self->kinds.count));
    list_add(&self->kinds, kind);
    json_decref(test_case);
    return true;
}

static void kind_free(void *done)
{
    json_decref(((case_kind *)done)->mentioned);
    free(done);
}

static void describe_likeness(buffer *out, const char *case_text)
{
    static const char *const keys[] = {"driver", "tag", "cites"};
    text_span values[COUNT_OF(keys)];
    skim_members(case_text, keys, COUNT_OF(keys), values);
    buffer_resize(out, 0);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (values[i].size)
            buffer_add(out, values[i].start, values[i].size);
        buffer_add_text(out, "\n");
    }
}

static void count_unlisted(tally *self, const char *case_text)
{
    text_span driver_name;
    buffer name = {0};
    skim_members(case_text, (const char *[]){"driver"}, 1, &driver_name);
    json_count(self->cases_by_driver, skim_name(&name, driver_name), 1);
    buffer_free(&name);
    self->unlisted++;
}

static void count_kind(tally *self, const case_kind *kind)
{
    json_t *counted[] = {kind->section, kind->constraint}, *other;
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        json_count(counted[i], "cases", kind->count);
        if (kind->side)
            json_count(counted[i], kind->side, kind->count);
    }
    const char *name;
    json_object_foreach (kind->mentioned, name, other)
        json_count(other, "mentions", kind->count);
    json_count(self->cases_by_driver, json_text_at(kind->section, "driver", ""), kind->count);
}

static bool count_cases(tally *self, const run_folder *run, failure *why)
{
    json_reader reader;
    buffer likeness = {0};
    bool good = run_file_read(run, RUN_CASES, &reader, why);
    while (good && (good = json_reader_skip(&reader, why)) && !reader.ended) {
        describe_likeness(&likeness, reader.text.data);
        size_t number = (size_t)json_integer_at(self->kind_numbers, likeness.data, -1);
        if (number < self->kinds.count)
            ((case_kind *)self->kinds.items[number])->count++;
        else if (self->kinds.count < MAX_COVERAGE_KINDS)
            good = add_kind(self, &reader, likeness.data, why);
        else
            count_unlisted(self, reader.text.data);
    }
    buffer_free(&likeness);
    json_reader_close(&reader);
    for (size_t i = 0; i < self->kinds.count; i++)
        count_kind(self, self->kinds.items[i]);
    return good;
}

/* A line of constraints.jsonl is itself a cite. A campaign has one driver. */
static bool take_constraint(void *context, json_t *line, failure *why)
{
    tally *self = context;
    const char *id = json_text_at(line, "id", NULL);
    if (!id)
        return bad_input(why, "id: a constraint needs one");
    if (json_object_size(self->constraints) >= MAX_COVERAGE_KINDS)
        return true;
    json_t *as_case =
        json_pack("{ss ss}", "tag", id, "constraint", json_text_at(line, "sentence", ""));
    constraint_of(self, as_case, outline_section(self->sections, self->first_driver, line));
    json_decref(as_case);
    return true;
}

static int compare_versions(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* By key, so that section 10 follows section 9. */
static json_t *members_in_order(json_t *object)
{
    list keys = {0};
    const char *key;
    json_t *value, *sorted = json_array();
    json_object_foreach (object, key, value)
        list_add(&keys, key);
    if (keys.count)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_versions);
    for (size_t i = 0; i < keys.count; i++)
        json_array_append(sorted, json_object_get(object, keys.items[i]));
    list_free(&keys, NULL);
    return sorted;
}

static json_t *tally_to_json(const tally *self, spec_library *library)
{
    json_t *unread = outline_complete(self->sections, library);
    return json_pack("{so so sI sO sI so}", "sections", members_in_order(self->sections),
                     "constraints", members_in_order(self->constraints), "constraint_count",
                     (json_int_t)json_object_size(self->constraint_ids), "cases",
                     self->cases_by_driver, "unlisted", self->unlisted, "unread", unread);
}

json_t *coverage_read(const dossier *facts, failure *why)
{
    const run_folder *run = facts->run;
    tally self = {.sections = json_object(),
                  .constraints = json_object(),
                  .constraint_ids = json_object(),
                  .kind_numbers = json_object(),
                  .cases_by_driver = json_object(),
                  .first_driver = run->record.target_count ? run->record.targets[0].driver : ""};
    bool good = run_file_each(run, RUN_CONSTRAINTS, take_constraint, &self, why) &&
                count_cases(&self, run, why);
    json_t *coverage = good ? tally_to_json(&self, facts->library) : NULL;
    list_free(&self.kinds, kind_free);
    json_decref(self.sections);
    json_decref(self.constraints);
    json_decref(self.constraint_ids);
    json_decref(self.kind_numbers);
    json_decref(self.cases_by_driver);
    return coverage;
}
