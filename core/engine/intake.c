#include "engine/intake.h"

#include "base/bytes.h"
#include "base/files.h"
#include "base/json_reader.h"
#include "case/id_register.h"
#include "case/raw_case.h"
#include "case/suite.h"
#include "case/test_case.h"
#include "engine/expansion.h"

#include <stdlib.h>
#include <string.h>

enum { ROOM_FOR_PLANS = 12 << 20 };

typedef struct {
    intake *intake;
    id_register ids;
    line_digest suite_lines, shard_lines;
    buffer line;
    size_t plans_size;
    /* Of the object last read. */
    case_place place;
    const json_t *as_typed; /* the object, if its text can be kept as it is */
    buffer text;            /* borrowed from the reader */
} reading;

static const driver *driver_of(intake *self, json_t *test_case, failure *why)
{
    const json_t *named = json_object_get(test_case, "driver");
    if (named ? !json_is_string(named) : !self->default_driver) {
        failure_set(why, STATUS_BAD_INPUT, "driver: name the case's driver here, or give --driver");
        return NULL;
    }
    if (!named)
        json_object_set_new(test_case, "driver", json_string(self->default_driver));
    const driver *owner = driver_named(self->drivers, json_text_at(test_case, "driver", ""), why);
    if (!owner)
        failure_prefix(why, "driver: ");
    return owner;
}

static void note_driver(intake *self, const driver *owner)
{
    for (size_t i = 0; i < self->drivers_used.count; i++)
        if (self->drivers_used.items[i] == owner)
            return;
    list_add(&self->drivers_used, owner);
}

/* Takes the plan over. */
static void keep_case(reading *state, cc_plan *plan, bool in_shard, bool keeps_plan)
{
    intake *self = state->intake;
    const buffer *line = plan->test_case == state->as_typed ? &state->text : &state->line;
    buffer_resize(&state->line, 0);
    if (line == &state->line)
        json_add(&state->line, plan->test_case);
    line_digest_add(&state->suite_lines, line->data, line->size);
    if (in_shard && self->shard_count > 1)
        line_digest_add(&state->shard_lines, line->data, line->size);
    if (in_shard) {
        fwrite(line->data, 1, line->size, self->cases);
        putc('\n', self->cases);
        self->count++;
    }
    plan->text_size = line->size;
    state->plans_size += keeps_plan ? plan_footprint(plan) : 0;
    if (keeps_plan)
        list_add(&self->plans, plan);
    else
        plan_free(plan);
}

static bool register_case(void *context, const driver *owner, json_t *test_case, failure *why)
{
    reading *state = context;
    intake *self = state->intake;
    if (!selection_takes(&self->wanted, test_case))
        return true;
    note_driver(self, owner);
    bool in_shard = self->total++ % self->shard_count == self->shard - 1;
    bool keeps_plan = in_shard && state->plans_size < ROOM_FOR_PLANS;
    cc_plan *plan =
        plan_make(owner, test_case, keeps_plan && !self->as_written ? &self->numbers : NULL, why);
    if (!plan)
        return false;
    keep_case(state, plan, in_shard, keeps_plan);
    char *id = case_id(test_case);
    bool registered = id_register_add(&state->ids, id, state->place, why);
    free(id);
    return registered;
}

static void name_by_file(json_t *test_case, const char *path)
{
    if (!json_object_get(test_case, "test_id"))
        json_object_set_new(test_case, "test_id", text_to_json(basename(path)));
}

static bool take_case(reading *state, const json_reader *reader, uint32_t file, json_t *test_case,
                      failure *why)
{
    if (state->intake->names_by_file)
        name_by_file(test_case, reader->path);
    bool usable_as_typed = !state->intake->names_by_file && json_object_get(test_case, "driver") &&
                           !strpbrk(reader->text.data, "\r\n");
    state->place = (case_place){file, (uint32_t)reader->line};
    state->as_typed = usable_as_typed ? test_case : NULL;
    state->text = reader->text;
    const driver *owner = driver_of(state->intake, test_case, why);
    return (owner && case_expand(owner, test_case, MAX_SWEEP_CASES, register_case, state, why)) ||
           (why->status == STATUS_BAD_INPUT && json_reader_locate(reader, why));
}

static bool read_file(reading *state, const list *files, uint32_t file, failure *why)
{
    json_reader reader;
    json_t *test_case = NULL;
    bool good = json_reader_open(&reader, files->items[file], why);
    while (good && (good = json_reader_next(&reader, &test_case, why)) && test_case) {
        good = take_case(state, &reader, file, test_case, why);
        json_decref(test_case);
    }
    json_reader_close(&reader);
    return good;
}

static const driver *raw_driver(const intake *self, failure *why)
{
    if (!self->default_driver) {
        failure_set(why, STATUS_BAD_INPUT, "--raw needs --driver, to say what the bytes are");
        return NULL;
    }
    const driver *owner = driver_named(self->drivers, self->default_driver, why);
    if (!owner || has_raw_form(owner->case_schema))
        return owner;
    failure_set(why, STATUS_BAD_INPUT,
                "--raw: the %s driver has no raw form; `cornercase drivers show %s` says how to "
                "write its cases",
                owner->calls.name, owner->calls.name);
    return NULL;
}

static bool read_raw_file(reading *state, const list *files, uint32_t file, failure *why)
{
    const char *path = files->items[file];
    const driver *owner = raw_driver(state->intake, why);
    json_t *test_case = owner ? raw_case_read(owner->case_schema, path, why) : NULL;
    if (!test_case)
        return false;
    name_by_file(test_case, path);
    json_object_set_new(test_case, "driver", json_string(owner->calls.name));
    state->place = (case_place){file, 1};
    bool good = case_expand(owner, test_case, MAX_SWEEP_CASES, register_case, state, why) ||
                failed_at(why, "%s: ", path);
    json_decref(test_case);
    return good;
}

bool intake_read(intake *self, const list *suites, failure *why)
{
    list files = {0};
    reading state = {.intake = self};
    self->cases = file_scratch(why);
    bool good = self->cases != NULL;
    for (size_t i = 0; good && i < suites->count; i++)
        good = (self->raw ? raw_suite_files : suite_files)(suites->items[i], &files, why);
    for (uint32_t i = 0; good && i < files.count; i++)
        good = (self->raw ? read_raw_file : read_file)(&state, &files, i, why);
    good = good && id_register_check(&state.ids, &files, why) &&
           selection_check(&self->wanted, why) &&
           (self->total || bad_input(why, "%s: holds no case", (char *)suites->items[0])) &&
           file_flush(self->cases, scratch_folder(), why);
    self->suite_digest = line_digest_end(&state.suite_lines);
    self->shard_digest = line_digest_end(&state.shard_lines);
    buffer_free(&state.line);
    id_register_free(&state.ids);
    list_free(&files, free);
    return good;
}

void intake_drop_plans(intake *self)
{
    for (size_t i = 0; i < self->plans.count; i++)
        plan_free(self->plans.items[i]);
    list_free(&self->plans, NULL);
}

void intake_free(intake *self)
{
    if (self->cases)
        fclose(self->cases);
    self->cases = NULL;
    list_free(&self->drivers_used, NULL);
    intake_drop_plans(self);
    numbering_free(&self->numbers);
    selection_free(&self->wanted);
}
