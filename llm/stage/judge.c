#include "stage/judge.h"

#include "base/memory.h"
#include "base/text.h"
#include "case/test_case.h"
#include "stage/batches.h"
#include "stage/case_shape.h"
#include "stage/evidence.h"
#include "stage/excerpts.h"
#include "target/target.h"

#include <stdlib.h>
#include <string.h>

static const char entry_keys_text[] =
    "{\"id\":{\"type\":\"string\"},\"comment\":{\"type\":\"string\"},"
    "\"verdict\":{\"type\":\"string\",\"enum\":[\"bug\",\"allowed\",\"configuration\",\"test\"]},"
    "\"suspects\":{\"type\":\"array\",\"items\":{\"type\":\"string\"}},"
    "\"title\":{\"type\":\"string\"},"
    "\"confidence\":{\"type\":\"integer\",\"enum\":[0,1,2,3,4,5,6,7,8,9,10]}}";

/* An item is {"id", "subject"}, and "bare" once it has proved too long with its context. */
typedef struct {
    stage_tools *tools;
    const run_record *run;
    const json_t *verdicts;
} judging;

static void write_set_up(buffer *out, const target *described)
{
    buffer_format(out, "%s\n", json_text_at(described->description, "summary", ""));
    const json_t *processes = json_object_get(described->description, "processes");
    for (size_t i = 0; i < json_array_size(processes); i++)
        evidence_write_json(out,
                            "Command: ", json_object_get(json_array_get(processes, i), "command"));
    const char *name;
    json_t *text;
    json_object_foreach (described->templates, name, text) {
        buffer_format(out, "<file name=\"%s\">\n", name);
        evidence_write_text(out, json_string_value(text));
        buffer_add_text(out, "</file>\n");
    }
}

static void write_targets(buffer *out, const judging *work, bool bare)
{
    for (size_t i = 0; i < work->run->target_count; i++) {
        const run_target *each = &work->run->targets[i];
        if (each->error || strcmp(each->driver, work->tools->driver->calls.name) != 0)
            continue;
        buffer_format(out, "### %s %s\n", each->name, text_or(each->version, ""));
        if (each->caveat)
            buffer_format(out, "%s\n", each->caveat);
        failure absent;
        const target *described =
            bare ? NULL : target_named(work->tools->targets, each->name, &absent);
        if (described)
            write_set_up(out, described);
        buffer_add_text(out, "\n");
    }
}

/* The case's `expect` is withheld, so that the model's score is a second opinion. */
static void write_anomaly(buffer *out, const judging *work, const json_t *subject)
{
    const json_t *test_case = json_object_get(subject, "case");
    const json_t *cite = json_array_get(json_object_get(test_case, "cites"), 0);
    char *place = case_section(test_case);
    char *marked = json_object_get(test_case, "constraint")
                       ? NULL
                       : library_cited_sentence(work->tools->library, cite);
    const char *const lines[][2] = {
        {"Cites", place},
        {"Constraint", json_text_at(test_case, "constraint", marked)},
        {"Its author says", json_text_at(test_case, "description", "")}};
    buffer_format(out, "### %s\n", json_text_at(subject, "id", ""));
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (lines[i][1] && *lines[i][1])
            buffer_format(out, "%s: %s\n", lines[i][0], lines[i][1]);
    json_t *input = case_input(test_case);
    evidence_write_json(out, "Case: ", input);
    evidence_write_answers(out, json_object_get(subject, "anomaly"));
    buffer_add_text(out, "\n");
    json_decref(input);
    free(marked);
    free(place);
}

static void describe_anomalies(void *context, const json_t *items, wording *words)
{
    json_t *values = words->values;
    const judging *work = context;
    bool bare = json_object_get(json_array_get(items, 0), "bare");
    buffer text = {0}, targets = {0};
    excerpts sections = {0};
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *subject = json_object_get(json_array_get(items, i), "subject");
        const json_t *cite =
            json_array_get(json_object_get(json_object_get(subject, "case"), "cites"), 0);
        if (!bare && (json_object_get(cite, "rfc") || json_object_get(cite, "spec")))
            excerpts_add(&sections, work->tools->library, cite);
        write_anomaly(&text, work, subject);
    }
    write_targets(&targets, work, bare);
    prompt_set(values, "items", &text);
    prompt_set(values, "targets", &targets);
    excerpts_set(&sections, values, "context");
}

static void show_bare(const json_t *item, reply_kind trouble, json_t *smaller)
{
    if (trouble != REPLY_TOO_LONG || json_object_get(item, "bare"))
        return;
    fputs("To fit the model, an anomaly is shown without its section and the targets' set-up.\n",
          stderr);
    json_t *copy = json_copy((json_t *)item);
    json_object_set_new(copy, "bare", json_true());
    json_array_append_new(smaller, copy);
}

static json_t *real_suspects(const judging *work, const json_t *named)
{
    json_t *suspects = json_array();
    for (size_t i = 0; i < work->run->target_count; i++) {
        const char *name = work->run->targets[i].name;
        if (json_has_text(named, name))
            json_array_append_new(suspects, json_string(name));
    }
    return suspects;
}

static bool take_judgement(void *context, json_t *item, const json_t *entry)
{
    const judging *work = context;
    const json_t *given = json_object_get(entry, "confidence");
    const char *comment = json_text_at(entry, "comment", NULL);
    const char *verdict = json_text_at(entry, "verdict", "");
    const char *title = json_text_at(entry, "title", "");
    double confidence = json_number_value(given);
    if (!comment || !json_is_number(given) || confidence < 0 || confidence > MAX_CONFIDENCE)
        return false;
    json_object_set_new(json_object_get(item, "subject"), "judgement",
                        json_pack("{si ss? so ss* ss}", "confidence", (int)confidence, "verdict",
                                  json_has_text(work->verdicts, verdict) ? verdict : NULL,
                                  "suspects",
                                  real_suspects(work, json_object_get(entry, "suspects")), "title",
                                  *title ? title : NULL, "comment", comment));
    if (!work->tools->model->repeats_released)
        json_object_set_new(json_object_get(json_object_get(item, "subject"), "judgement"),
                            "verdicts", json_array());
    return true;
}

static json_t *judgement_shape(void *context, const wording *words)
{
    (void)context, (void)words;
    return object_shape(json_loads(entry_keys_text, 0, NULL));
}

bool judge_anomalies(stage_tools *tools, const json_t *subjects, const run_record *run,
                     failure *why)
{
    json_t *keys = json_loads(entry_keys_text, 0, NULL), *items = json_array(), *subject;
    judging work = {tools, run, json_object_get(json_object_get(keys, "verdict"), "enum")};
    size_t index;
    json_array_foreach (subjects, index, subject)
        if (!json_object_get(subject, "judgement"))
            json_array_append_new(items, json_pack("{sO sO}", "id", json_object_get(subject, "id"),
                                                   "subject", subject));
    batch_task task = {.name = "analyze",
                       .list_key = "anomalies",
                       .entry_schema = judgement_shape,
                       .found_by_label = true,
                       .schema_is_strict = true,
                       .context = &work,
                       .describe = describe_anomalies,
                       .take_answer = take_judgement,
                       .shrink = show_bare};
    bool asked = ask_items(tools, &task, items, why);
    json_decref(items);
    json_decref(keys);
    return asked;
}
