#include "run/record.h"

#include "base/bytes.h"
#include "base/files.h"
#include "case/schema.h"
#include "embedded.h"
#include "target/edition.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>

typedef enum { TEXT, TEXT_OR_NULL, TEXTS, NUMBER, FLAG } member_type;

/* A struct's member that is stored under its own name. A table of them ends with a zeroed one. */
typedef struct {
    const char *key;
    member_type type;
    size_t offset;
    size_t usual; /* of a number that is missing */
} member;

#define MEMBER(owner, name, kind) .key = #name, .type = (kind), .offset = offsetof(owner, name)

static const member record_members[] = {
    {MEMBER(run_record, version, TEXT)},
    {MEMBER(run_record, origin, TEXT)},
    {MEMBER(run_record, started, TEXT)},
    {MEMBER(run_record, suite_digest, TEXT)},
    {MEMBER(run_record, shard_digest, TEXT)},
    {MEMBER(run_record, edition, NUMBER), .usual = FIRST_EDITION},
    {0}};

static const member option_members[] = {{MEMBER(run_options, suites, TEXTS)},
                                        {MEMBER(run_options, cases, TEXTS)},
                                        {MEMBER(run_options, sections, TEXTS)},
                                        {MEMBER(run_options, raw, FLAG)},
                                        {MEMBER(run_options, jobs, NUMBER)},
                                        {MEMBER(run_options, isolate, FLAG)},
                                        {MEMBER(run_options, repeat, NUMBER), .usual = 1},
                                        {MEMBER(run_options, timeout_ms, NUMBER)},
                                        {MEMBER(run_options, shard, NUMBER), .usual = 1},
                                        {MEMBER(run_options, shard_count, NUMBER), .usual = 1},
                                        {MEMBER(run_options, driver_paths, TEXTS)},
                                        {MEMBER(run_options, target_paths, TEXTS)},
                                        {0}};

static const member target_members[] = {
    {MEMBER(run_target, name, TEXT)},          {MEMBER(run_target, driver, TEXT)},
    {MEMBER(run_target, means, TEXT)},         {MEMBER(run_target, summary, TEXT)},
    {MEMBER(run_target, caveat, TEXT)},        {MEMBER(run_target, caveat_cases, TEXT)},
    {MEMBER(run_target, outdated, TEXT)},      {MEMBER(run_target, version, TEXT_OR_NULL)},
    {MEMBER(run_target, image, TEXT_OR_NULL)}, {MEMBER(run_target, error, TEXT)},
    {MEMBER(run_target, set_aside, TEXT)},     {0}};

static const member count_members[] = {{MEMBER(run_counts, cases, NUMBER)},
                                       {MEMBER(run_counts, cases_run, NUMBER)},
                                       {MEMBER(run_counts, results, NUMBER)},
                                       {MEMBER(run_counts, anomalies, NUMBER)},
                                       {MEMBER(run_counts, findings, NUMBER)},
                                       {MEMBER(run_counts, unconfirmed, NUMBER)},
                                       {0}};

static const member search_members[] = {
    {MEMBER(run_search, seed, NUMBER)},        {MEMBER(run_search, feedback, FLAG)},
    {MEMBER(run_search, allow_address, FLAG)}, {MEMBER(run_search, cases, NUMBER)},
    {MEMBER(run_search, time, NUMBER)},        {MEMBER(run_search, milliseconds, NUMBER)},
    {MEMBER(run_search, patience_ms, NUMBER)}, {0}};

static const member search_count_members[] = {{MEMBER(run_counts, seeds, NUMBER)},
                                              {MEMBER(run_counts, tried, NUMBER)},
                                              {MEMBER(run_counts, behaviours, NUMBER)},
                                              {MEMBER(run_counts, shrinking, NUMBER)},
                                              {0}};

static const char *const status_names[] = {
    [RUN_RUNNING] = "running", [RUN_INTERRUPTED] = "interrupted", [RUN_COMPLETE] = "complete"};

const char *record_text(run_record *record, const char *text)
{
    return text ? arena_copy(&record->texts, text, strlen(text)) : NULL;
}

static size_t number_at(const json_t *object, const char *key, size_t usual)
{
    json_int_t number = json_integer_at(object, key, -1);
    return number < 0 ? usual : (size_t)number;
}

static void read_members(run_record *record, const json_t *object, const member *next, void *owner)
{
    for (; next->key; next++) {
        void *place = (char *)owner + next->offset;
        const json_t *value = json_object_get(object, next->key);
        if (next->type == NUMBER)
            *(size_t *)place = number_at(object, next->key, next->usual);
        else if (next->type == FLAG)
            *(bool *)place = json_is_true(value);
        else if (next->type != TEXTS)
            *(const char **)place = record_text(record, json_string_value(value));
        for (size_t i = 0; next->type == TEXTS && i < json_array_size(value); i++)
            if (json_is_string(json_array_get(value, i)))
                list_add(place, record_text(record, json_string_value(json_array_get(value, i))));
    }
}

/* NULL for a member that is left out. */
static json_t *member_to_json(const member *wanted, const void *place)
{
    if (wanted->type == NUMBER)
        return json_integer((json_int_t) * (const size_t *)place);
    if (wanted->type == FLAG)
        return json_boolean(*(const bool *)place);
    if (wanted->type == TEXTS) {
        const list *texts = place;
        json_t *array = json_array();
        for (size_t i = 0; i < texts->count; i++)
            json_array_append_new(array, text_to_json(texts->items[i]));
        return array;
    }
    const char *text = *(const char *const *)place;
    return text ? text_to_json(text) : wanted->type == TEXT_OR_NULL ? json_null() : NULL;
}

static json_t *members_to_json(const member *next, const void *owner)
{
    json_t *object = json_object();
    for (; next->key; next++)
        json_object_set_new(object, next->key,
                            member_to_json(next, (const char *)owner + next->offset));
    return object;
}

static bool check_stored(const json_t *stored, failure *why)
{
    json_int_t format = json_integer_at(stored, "format", 0);
    if (format < 1 || strcmp(json_text_at(stored, "program", ""), "cornercase") != 0)
        return bad_input(why, "not a record of a cornercase run");
    if (format > RUN_FORMAT)
        return bad_input(why,
                         "written in format %lld by a newer cornercase; this one reads up to %d",
                         format, RUN_FORMAT);
    json_t *schema = json_loads(record_schema_json, 0, NULL);
    bool valid = schema_validate(schema, stored, why);
    json_decref(schema);
    return valid;
}

static void read_record(run_record *record, const json_t *stored)
{
    *record = (run_record){.status = RUN_INTERRUPTED};
    for (run_status status = 0; status < COUNT_OF(status_names); status++)
        if (strcmp(json_text_at(stored, "status", ""), status_names[status]) == 0)
            record->status = status;
    read_members(record, stored, record_members, record);
    read_members(record, json_object_get(stored, "options"), option_members, &record->options);
    const json_t *targets = json_object_get(stored, "targets");
    for (size_t *i = &record->target_count; *i < json_array_size(targets); ++*i)
        read_members(record, json_array_get(targets, *i), target_members, &record->targets[*i]);
    const json_t *counts = json_object_get(stored, "counts");
    read_members(record, counts, count_members, &record->counts);
    read_members(record, counts, search_count_members, &record->counts);
    record->search.is_on = json_object_get(stored, "search");
    read_members(record, json_object_get(stored, "search"), search_members, &record->search);
    for (outcome kind = OUTCOME_ANSWERED; kind < OUTCOME_COUNT; kind++)
        record->counts.outcomes[kind] =
            number_at(json_object_get(counts, "outcomes"), outcome_name(kind), 0);
    record->merged_shards = number_at(stored, "merged_shards", 0);
}

bool record_from_json(run_record *record, const json_t *stored, failure *why)
{
    if (!check_stored(stored, why))
        return false;
    read_record(record, stored);
    if (json_is_object(json_object_get(stored, "timings")))
        record->timings = json_incref(json_object_get(stored, "timings"));
    return true;
}

static json_t *counts_to_json(const run_record *record)
{
    if (record->status == RUN_RUNNING && !record->search.is_on)
        return json_pack("{sI}", "cases", (json_int_t)record->counts.cases);
    json_t *counts = members_to_json(count_members, &record->counts);
    if (record->search.is_on)
        json_object_update_new(counts, members_to_json(search_count_members, &record->counts));
    for (outcome kind = OUTCOME_ANSWERED; kind < OUTCOME_COUNT; kind++)
        json_object_set_new(json_object_at(counts, "outcomes"), outcome_name(kind),
                            json_integer((json_int_t)record->counts.outcomes[kind]));
    return counts;
}

json_t *record_to_json(const run_record *record)
{
    json_t *stored = json_pack("{si ss ss}", "format", RUN_FORMAT, "program", "cornercase",
                               "status", status_names[record->status]);
    json_object_update_new(stored, members_to_json(record_members, record));
    json_t *targets = json_array();
    for (size_t i = 0; i < record->target_count; i++)
        json_array_append_new(targets, members_to_json(target_members, &record->targets[i]));
    json_t *merged = record->merged_shards ? json_integer((json_int_t)record->merged_shards) : NULL;
    json_object_update_new(stored,
                           json_pack("{so so so so* sO* sO*}", "options",
                                     members_to_json(option_members, &record->options), "targets",
                                     targets, "counts", counts_to_json(record), "merged_shards",
                                     merged, "timings", record->timings, "usage", record->usage));
    if (record->search.is_on)
        json_object_set_new(stored, "search", members_to_json(search_members, &record->search));
    return stored;
}

void record_copy(run_record *copy, const run_record *record)
{
    json_t *stored = record_to_json(record);
    read_record(copy, stored);
    json_decref(stored);
}

void record_free(run_record *record)
{
    list_free(&record->options.suites, NULL);
    list_free(&record->options.cases, NULL);
    list_free(&record->options.sections, NULL);
    list_free(&record->options.driver_paths, NULL);
    list_free(&record->options.target_paths, NULL);
    json_decref(record->timings);
    json_decref(record->usage);
    arena_free(&record->texts);
    *record = (run_record){0};
}

void record_add_target(run_record *record, const target *added)
{
    record->targets[record->target_count++] = (run_target){
        .name = record_text(record, added->name),
        .driver = record_text(record, added->driver_name),
        .means = record_text(record, added->means),
        .summary = record_text(record, json_text_at(added->description, "summary", "")),
        .caveat = record_text(record, json_text_at(added->description, "caveat", NULL)),
        .caveat_cases = record_text(record, json_text_at(added->description, "caveat_cases", NULL)),
        .outdated = record_text(record, json_text_at(added->description, "outdated", NULL))};
}

void record_timing(run_record *record, const char *phase, double seconds)
{
    if (!record->timings)
        record->timings = json_object();
    json_object_set_new(record->timings, phase, json_real(seconds));
}

/* getrusage() would report the parent's peak, where that was higher before exec. */
static json_t *peak_memory_kb(void)
{
    static const char key[] = "VmHWM:";
    buffer status = {0};
    failure unknown;
    const char *line = file_read("/proc/self/status", SIZE_MAX, &status, &unknown)
                           ? strstr(buffer_text(&status), key)
                           : NULL;
    json_t *peak = line ? json_integer(strtoll(line + strlen(key), NULL, 10)) : json_null();
    buffer_free(&status);
    return peak;
}

void record_usage(run_record *record)
{
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    struct timeval processor;
    timeradd(&used.ru_utime, &used.ru_stime, &processor);
    json_decref(record->usage);
    record->usage = json_pack("{sf so}", "cpu_seconds",
                              (double)processor.tv_sec + (double)processor.tv_usec / 1e6,
                              "peak_memory_kb", peak_memory_kb());
}

const run_target *record_target(const run_record *record, const char *name)
{
    for (size_t i = 0; i < record->target_count; i++)
        if (strcmp(record->targets[i].name, name) == 0)
            return &record->targets[i];
    return NULL;
}

roster record_roster(const run_record *record, const list *drivers)
{
    roster targets = {.drivers = drivers, .count = record->target_count};
    for (size_t i = 0; i < targets.count; i++) {
        targets.names[i] = record->targets[i].name;
        targets.driver_names[i] = record->targets[i].driver;
    }
    return targets;
}

const run_target *record_failed_target(const run_record *record)
{
    for (size_t i = 0; i < record->target_count; i++)
        if (record->targets[i].error)
            return &record->targets[i];
    return NULL;
}

const char *record_cases_digest(const run_record *record)
{
    if (record->search.is_on)
        return NULL;
    return record->options.shard_count > 1 ? record->shard_digest : record->suite_digest;
}

size_t record_search_rate(const run_record *record)
{
    return record->search.milliseconds ? record->counts.tried * 1000 / record->search.milliseconds
                                       : 0;
}
