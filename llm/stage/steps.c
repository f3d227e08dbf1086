#include "stage/steps.h"

#include "base/text.h"
#include "grammar/suite.h"
#include "stage/generate.h"
#include "stage/history.h"
#include "stage/records.h"
#include "stage/review.h"

static bool is_worth_telling(const stage_tools *tools, const json_t *records)
{
    return stage_is_complete(tools) || json_array_size(records);
}

static bool save(const stage_tools *tools, const json_t *records, const char *path, failure *why)
{
    return is_dry_run(tools) || records_write(path, records, why);
}

static const char *so_far(const stage_tools *tools)
{
    return stage_is_complete(tools) ? "" : " so far";
}

bool step_extract(stage_tools *tools, const extraction_scope *scope, json_t *constraints,
                  const char *path, failure *why)
{
    extraction_counts counts;
    if (!extract_constraints(tools, scope, constraints, &counts, why))
        return false;
    if (!is_worth_telling(tools, constraints))
        return true;
    size_t count = json_array_size(constraints);
    if (!tools->model)
        puts("No model is configured, so these are the sentences with an RFC 2119 keyword, "
             "whether or not the driver can test them.");
    printf("%zu constraint%s%s from %zu section%s", count, plural(count), so_far(tools),
           counts.sections, plural(counts.sections));
    if (tools->model && counts.skipped && !tools->model->repeats_released)
        printf(" (%zu skipped as boilerplate)", counts.skipped);
    if (scope->implied)
        printf(", %zu of them implied", counts.implied);
    printf("; dropped %zu not in the text and %zu repeated.\n", counts.not_in_text,
           counts.repeated);
    return save(tools, constraints, path, why);
}

bool step_generate(stage_tools *tools, const json_t *constraints, const char *run, json_t *cases,
                   size_t *earlier, const char *path, failure *why)
{
    generation_counts counts;
    json_t *history = run ? history_read(run, constraints, cases, why) : NULL;
    *earlier = json_array_size(cases);
    bool done =
        (!run || history) && generate_cases(tools, constraints, history, cases, &counts, why);
    json_decref(history);
    if (!done || !is_worth_telling(tools, cases))
        return done;
    printf("%zu %smodel-written case%s%s; %zu invalid, %zu repaired, %zu repeated and dropped; "
           "%zu constraint%s without a case.\n",
           counts.added, run ? "more " : "", plural(counts.added), so_far(tools), counts.invalid,
           counts.repaired, counts.repeated, counts.constraints_without_cases,
           plural(counts.constraints_without_cases));
    return save(tools, cases, path, why);
}

bool step_review(stage_tools *tools, json_t *cases, size_t first, json_t *changes, const char *path,
                 failure *why)
{
    review_counts counts;
    if (!review_cases(tools, cases, first, changes, &counts, why))
        return false;
    if (!stage_is_complete(tools))
        return true;
    printf("The second reading checked the expect of %zu case%s: %zu widened, %zu lowered in "
           "level, %zu dropped. The driver overruled %zu more.\n",
           counts.read, plural(counts.read), counts.widened, counts.lowered, counts.dropped,
           counts.overruled);
    return save(tools, cases, path, why);
}

static bool is_in_scope(const extraction_scope *scope, const json_t *test_case)
{
    const json_t *cite = json_array_get(json_object_get(test_case, "cites"), 0);
    for (size_t i = 0; i < scope->sections.count; i++)
        if (section_is_within(json_text_at(cite, "section", ""), scope->sections.items[i]))
            return true;
    return !scope->sections.count;
}

bool step_grammar(stage_tools *tools, const extraction_scope *scope, json_t *cases,
                  const char *path, failure *why)
{
    json_t *made = json_array(), *each;
    size_t before = json_array_size(cases), index;
    bool done = grammar_make_cases(tools->library, &scope->specs, tools->driver, NULL, made, why);
    json_array_foreach (made, index, each)
        if (is_in_scope(scope, each))
            json_array_append(cases, each);
    json_decref(made);
    size_t added = json_array_size(cases) - before;
    if (!done || !added)
        return done;
    printf("%zu case%s from the grammar.\n", added, plural(added));
    return save(tools, cases, path, why);
}
