#include "run/reader.h"

#include "base/digest.h"

#include <errno.h>
#include <string.h>

static bool read_result(run_reader *reader, failure *why)
{
    json_decref(reader->next_result);
    bool read = json_reader_next(&reader->results, &reader->next_result, why);
    reader->next_result_end = ftell(reader->results.file);
    /* A run that was killed may end in half a line. */
    return read || (!run_is_complete(reader->run) && feof(reader->results.file));
}

static bool seek_in(json_reader *lines, long place, failure *why)
{
    lines->ended = false;
    return fseek(lines->file, place, SEEK_SET) == 0 ||
           bad_input(why, "%s: %s", lines->path, strerror(errno));
}

static bool seek(run_reader *reader, run_place place, failure *why)
{
    reader->results_used = place.of_results;
    return seek_in(&reader->cases, place.of_case, why) &&
           seek_in(&reader->results, place.of_results, why) && read_result(reader, why);
}

bool run_reader_open(run_reader *reader, const run_folder *run, const roster *targets, failure *why)
{
    *reader = (run_reader){.run = run, .targets = targets};
    /* After one seek, the C library knows each place without asking the kernel. */
    return run_file_read(run, RUN_CASES, &reader->cases, why) &&
           run_file_read(run, RUN_RESULTS, &reader->results, why) &&
           seek(reader, (run_place){0}, why);
}

static bool is_result_of(const json_t *line, const job *owner)
{
    return json_equal(json_object_get(line, "test_id"),
                      json_object_get(owner->plan->test_case, "test_id"));
}

static bool take_result(const roster *targets, const json_t *line, job *owner)
{
    size_t index = roster_index(targets, json_text_at(line, "target", ""));
    if (index == targets->count || !(owner->wanted & target_bit(index)) ||
        owner->results[index].kind != OUTCOME_NONE)
        return false;
    owner->results[index] = result_from_json(line);
    result_check(&owner->results[index], owner->plan->expect, json_object_get(line, "observation"));
    return owner->results[index].kind != OUTCOME_NONE;
}

static bool take_results(run_reader *reader, job *owner, failure *why)
{
    while (reader->next_result && is_result_of(reader->next_result, owner)) {
        if (!take_result(reader->targets, reader->next_result, owner))
            return bad_input(why, "%s:%zu: not a result of this run", reader->results.path,
                             reader->results.line);
        reader->results_used = reader->next_result_end;
        if (!read_result(reader, why))
            return false;
    }
    return true;
}

static bool check_whole(const run_reader *reader, const job *read, failure *why)
{
    for (size_t i = 0; run_is_complete(reader->run) && i < read->target_count; i++)
        if ((read->wanted & target_bit(i)) && read->results[i].kind == OUTCOME_NONE &&
            !reader->run->record.targets[i].error && !reader->run->record.targets[i].set_aside)
            return bad_input(why, "%s: cut off or changed: %s has no result for case %zu",
                             reader->results.path, reader->targets->names[i], reader->cases.count);
    return true;
}

static bool check_end(const run_reader *reader, failure *why)
{
    size_t wanted = reader->run->record.counts.cases;
    return reader->cases.count == wanted ||
           bad_input(why, "%s/cases.jsonl: cut off or changed: it has %zu cases, not %zu",
                     reader->run->path, reader->cases.count, wanted);
}

/* Of the case that the reader has reached. */
static cc_plan *plan_of_case(run_reader *reader, failure *why)
{
    size_t index = reader->cases.count - 1;
    cc_plan *plan = NULL;
    if (reader->prepared && index < reader->prepared->count) {
        plan = reader->prepared->items[index];
        reader->prepared->items[index] = NULL;
        return plan;
    }
    json_t *test_case;
    if (!json_reader_parse(&reader->cases, &test_case, why))
        return NULL;
    const driver *owner =
        driver_named(reader->targets->drivers, json_text_at(test_case, "driver", ""), why);
    /* A folder may have been edited, and drivers trust the schema. */
    if (owner && (reader->checked || case_validate(owner, test_case, why)))
        plan = plan_make(owner, test_case, reader->numbers, why);
    json_decref(test_case);
    if (plan)
        plan->text_size = reader->cases.text.size;
    else
        json_reader_locate(&reader->cases, why);
    return plan;
}

bool run_reader_next(run_reader *reader, job **next, failure *why)
{
    *next = NULL;
    const run_record *record = &reader->run->record;
    /* A search that was killed may have written cases that it had not yet counted. */
    if (record->search.is_on && !run_is_complete(reader->run) &&
        reader->cases.count == record->counts.cases)
        return true;
    run_place place = {ftell(reader->cases.file), reader->results_used};
    reader->cases.by_lines = reader->checked;
    if (!json_reader_skip(&reader->cases, why))
        return false;
    if (reader->cases.ended)
        return check_end(reader, why);
    cc_plan *plan = plan_of_case(reader, why);
    if (!plan)
        return false;
    job *read = job_of_plan(reader->targets, plan);
    read->place = place;
    if (!reader->without_results &&
        !(take_results(reader, read, why) && check_whole(reader, read, why))) {
        job_free(read);
        return false;
    }
    *next = read;
    return true;
}

bool run_reader_pass(run_reader *reader, size_t cases, size_t results, const char *wanted,
                     bool *passed, failure *why)
{
    json_reader *lines = &reader->results;
    size_t line = lines->line, next_line = lines->next_line;
    line_digest read = {0};
    failure cut_off;
    /* The first of them has been read ahead. */
    for (size_t i = 0; reader->next_result && i < results; i++) {
        if (i && (!json_reader_skip(lines, &cut_off) || lines->ended))
            break;
        line_digest_add(&read, lines->text.data, lines->text.size);
    }
    *passed = reader->next_result && strcmp(line_digest_end(&read).text, wanted) == 0;
    if (!*passed) {
        lines->line = line;
        lines->next_line = next_line;
        return seek_in(lines, reader->next_result_end, why);
    }
    for (size_t i = 0; i < cases && !reader->cases.ended; i++)
        if (!json_reader_skip(&reader->cases, why))
            return false;
    reader->results_used = ftell(lines->file);
    return read_result(reader, why);
}

bool run_reader_at(run_reader *reader, run_place place, job **found, failure *why)
{
    return seek(reader, place, why) && run_reader_next(reader, found, why) &&
           (*found || bad_input(why, "%s: cut off or changed", reader->cases.path));
}

void run_reader_close(run_reader *reader)
{
    json_reader_close(&reader->cases);
    json_reader_close(&reader->results);
    json_decref(reader->next_result);
    reader->next_result = NULL;
}

bool run_read_controls(const run_folder *run, const roster *targets, list *jobs, failure *why)
{
    json_reader reader;
    json_t *line = NULL;
    bool good =
        run_file_read(run, RUN_CONTROLS, &reader, why) && control_jobs(targets, NULL, jobs, why);
    while (good && (good = json_reader_next(&reader, &line, why)) && line) {
        for (size_t i = 0; i < jobs->count; i++)
            if (is_result_of(line, jobs->items[i]))
                take_result(targets, line, jobs->items[i]);
        json_decref(line);
    }
    json_reader_close(&reader);
    return good;
}
