#include "stage/analyze.h"

#include "base/memory.h"
#include "base/text.h"
#include "case/test_case.h"
#include "stage/judge.h"
#include "stage/records.h"
#include "stage/subjects.h"
#include "stage/verdicts.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Suites from different places may use one tag, so the cited section is part of the key. */
static char *key_within_section(const json_t *test_case, const char *tag)
{
    char *section = case_section(test_case), *key = format_text("%s %s", tag, section);
    for (char *c = key; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    free(section);
    return key;
}

funnel funnel_of_run(const run_folder *run)
{
    const run_counts *counts = &run->record.counts;
    return (funnel){
        .cases = counts->cases, .anomalies = counts->anomalies, .findings = counts->findings};
}

static const json_t *best_verdict(const json_t *subject)
{
    return json_array_get(json_object_get(subject, "verdicts"), 0);
}

/* A line stands for its most confident verdict, and blames all that were given the same. */
static json_t *analysis_line(const json_t *subject, const char *model_name)
{
    const json_t *test_case = json_object_get(subject, "case"), *best = best_verdict(subject);
    json_t *line = json_pack("{sO sO? ss}", "test_id", json_object_get(test_case, "test_id"), "tag",
                             json_object_get(test_case, "tag"), "model", model_name);
    json_t *verdicts = json_object_get(subject, "verdicts"), *suspects = json_array(), *verdict;
    size_t index;
    json_array_foreach (verdicts, index, verdict)
        if (json_equal(json_object_get(verdict, "comment"), json_object_get(best, "comment")))
            json_array_extend(suspects, json_object_get(verdict, "suspects"));
    json_object_update(line, (json_t *)best);
    json_object_del(line, "targets");
    const json_t *finding = json_array_get(json_object_get(subject, "findings"), 0);
    if (finding && json_is_null(json_object_get(line, "finding"))) {
        json_object_set(line, "finding", json_object_get(finding, "id"));
        json_object_set(line, "engine_score", json_object_get(finding, "score"));
    }
    json_object_set_new(line, "suspects", suspects);
    json_object_set(line, "verdicts", verdicts);
    json_object_set(line, "released", json_object_get(subject, "released"));
    return line;
}

/* The judgements, most confident first. The first of a tag at the threshold is the triaged one. */
static json_t *triage(const json_t *subjects, const char *model_name, size_t threshold,
                      funnel *counts)
{
    json_t *lines = json_array(), *taken = json_object(), *subject;
    size_t index;
    for (json_int_t confidence = MAX_CONFIDENCE; confidence >= 0; confidence--) {
        json_array_foreach (subjects, index, subject) {
            if (json_integer_at(best_verdict(subject), "confidence", -1) != confidence)
                continue;
            const json_t *test_case = json_object_get(subject, "case");
            const char *tag = json_text_at(test_case, "tag", json_text_at(subject, "id", ""));
            char *key = key_within_section(test_case, tag);
            bool reaches = (size_t)confidence >= threshold;
            bool triaged = reaches && !json_object_get(taken, key);
            json_object_set_new(taken, key, json_true());
            free(key);
            json_t *line = analysis_line(subject, model_name);
            json_object_set_new(line, "triaged", json_boolean(triaged));
            json_array_append_new(lines, line);
            counts->judged++;
            counts->at_threshold += reaches;
            counts->triaged += triaged;
        }
    }
    json_decref(taken);
    return lines;
}

/* The engine has grouped a target's like mistakes. Where it saw none, they count once for a tag. */
static bool is_new_bug(json_t *seen, const json_t *line, const json_t *verdict)
{
    char *id = case_id(line);
    const char *cause = json_text_at(verdict, "finding", json_text_at(line, "tag", id));
    bool is_new = !json_object_get(seen, cause);
    json_t *blamed = json_object_at(seen, cause), *name;
    size_t index;
    json_array_foreach (json_object_get(verdict, "suspects"), index, name) {
        is_new = is_new || !json_object_get(blamed, json_string_value(name));
        json_object_set_new(blamed, json_string_value(name), json_true());
    }
    free(id);
    return is_new;
}

/* The most confident verdict on each bug, with its `test_id`. */
static json_t *distinct_bugs(const json_t *lines, size_t threshold)
{
    json_t *bugs = json_array(), *seen = json_object(), *line, *verdict;
    size_t i, j;
    for (json_int_t confidence = MAX_CONFIDENCE; confidence >= (json_int_t)threshold; confidence--)
        json_array_foreach (lines, i, line)
            json_array_foreach (json_object_get(line, "verdicts"), j, verdict)
                if (json_integer_at(verdict, "confidence", -1) == confidence &&
                    texts_equal(json_text_at(verdict, "verdict", "bug"), "bug") &&
                    is_new_bug(seen, line, verdict)) {
                    json_t *bug = json_copy(verdict);
                    json_object_set(bug, "test_id", json_object_get(line, "test_id"));
                    json_array_append_new(bugs, bug);
                }
    json_decref(seen);
    return bugs;
}

static void print_bug(const json_t *line)
{
    buffer text = {0};
    const json_t *score = json_object_get(line, "engine_score");
    const json_t *suspects = json_object_get(line, "suspects");
    buffer_format(&text, "model %2lld  engine ", json_integer_at(line, "confidence", 0));
    if (json_is_number(score))
        buffer_format(&text, "%2g  %s  case ", json_number_value(score),
                      json_text_at(line, "finding", ""));
    else
        buffer_add_text(&text, " -  case ");
    json_add_plain(&text, json_object_get(line, "test_id"));
    for (size_t i = 0; i < json_array_size(suspects); i++)
        buffer_format(&text, "%s%s", i ? ", " : "  ",
                      json_string_value(json_array_get(suspects, i)));
    if (json_object_get(line, "overruled"))
        buffer_add_text(&text, "  (the driver saw a rule broken, whatever the model says)");
    print_safely(stdout, text.data);
    fputs("\n    ", stdout);
    print_safely(stdout, json_text_at(line, "comment", ""));
    putchar('\n');
    buffer_free(&text);
}

static void print_analysis(const json_t *bugs, const char *model_name, const funnel *counts,
                           const analysis_settings *settings)
{
    if (counts->bugs)
        printf("\nSuspects and comments are a model's (%s), and may be wrong.\n\n", model_name);
    for (size_t i = 0; i < json_array_size(bugs); i++)
        print_bug(json_array_get(bugs, i));
    printf(
        "\nconstraints  cases  anomalies  at threshold  triaged\n%11zu  %5zu  %9zu  %12zu  %7zu\n",
        counts->constraints, counts->cases, counts->anomalies, counts->at_threshold,
        counts->triaged);
    printf("\"Triaged\" counts one anomaly for each tag. Without repeats of a finding, there %s "
           "%zu bug%s.\n",
           counts->bugs == 1 ? "is" : "are", counts->bugs, plural(counts->bugs));
    printf("The model judged %zu of the anomalies%s; the threshold is %zu.\n", counts->judged,
           settings->all ? "" : ", each finding's lead case (--all reads every one)",
           settings->threshold);
}

static void print_targets_left_out(const run_folder *run)
{
    for (size_t i = 0; i < run->record.target_count; i++)
        if (run->record.targets[i].error)
            printf("%s failed and was left out of this run; run.json says why. A campaign runs "
                   "the cases again if the run's folder is removed.\n",
                   run->record.targets[i].name);
}

static bool write_analysis(const run_folder *run, const json_t *lines, const funnel *counts,
                           size_t threshold, failure *why)
{
    char *lines_path = run_file(run, RUN_ANALYSIS);
    char *funnel_path = run_file(run, RUN_FUNNEL);
    json_t *figures = json_pack(
        "{sI sI sI sI sI sI sI sI sI}", "constraints", (json_int_t)counts->constraints, "cases",
        (json_int_t)counts->cases, "anomalies", (json_int_t)counts->anomalies, "findings",
        (json_int_t)counts->findings, "judged", (json_int_t)counts->judged, "threshold",
        (json_int_t)threshold, "at_threshold", (json_int_t)counts->at_threshold, "triaged",
        (json_int_t)counts->triaged, "bugs", (json_int_t)counts->bugs);
    bool written =
        records_write(lines_path, lines, why) && json_write_file(funnel_path, figures, why);
    json_decref(figures);
    free(funnel_path);
    free(lines_path);
    return written;
}

typedef struct {
    stage_tools *tools;
    const char *model_name;
    const json_t *subjects;
} recall;

/* Version 0.1.0's prompts held the targets' files of the day, so its replies cannot be found by
 * them. What it wrote into the run stands in. Later lines have `verdicts`, and say if they are of
 * that kind. */
static bool take_released_line(void *context, json_t *line, failure *why)
{
    (void)why;
    const recall *work = context;
    bool is_released = !json_object_get(line, "verdicts") || json_object_get(line, "released");
    if (!is_released || !texts_equal(json_text_at(line, "model", ""), work->model_name))
        return true;
    char *id = case_id(line);
    json_object_del(line, "verdicts");
    for (size_t i = 0; i < json_array_size(work->subjects); i++) {
        json_t *subject = json_array_get(work->subjects, i);
        if (texts_equal(json_text_at(subject, "id", ""), id)) {
            json_object_set_new(subject, "verdicts",
                                verdicts_read(line, subject, work->tools->driver));
            json_object_set_new(subject, "released", json_true());
            work->tools->model->repeats_released = true;
        }
    }
    free(id);
    return true;
}

bool analyze_run(stage_tools *tools, const run_folder *run, const analysis_settings *settings,
                 size_t constraints, failure *why)
{
    funnel counts = funnel_of_run(run);
    json_t *subjects = json_array();
    char *model_name = model_label(tools->model);
    recall earlier = {tools, model_name, subjects};
    bool done = subjects_read(run, tools->driver->calls.name, settings->all, subjects,
                              &counts.constraints, why) &&
                run_file_each(run, RUN_ANALYSIS, take_released_line, &earlier, why) &&
                judge_anomalies(tools, subjects, &run->record, why);
    print_targets_left_out(run);
    if (constraints)
        counts.constraints = constraints;
    json_t *lines = triage(subjects, model_name, settings->threshold, &counts);
    json_t *bugs = distinct_bugs(lines, settings->threshold);
    counts.bugs = json_array_size(bugs);
    if (done && !is_dry_run(tools) && (stage_is_complete(tools) || counts.judged)) {
        print_analysis(bugs, model_name, &counts, settings);
        done = write_analysis(run, lines, &counts, settings->threshold, why);
    }
    json_decref(bugs);
    json_decref(lines);
    free(model_name);
    json_decref(subjects);
    return done;
}
