#include "stage/judge.h"

#include "base/text.h"
#include "stage/batches.h"
#include "stage/case_shape.h"
#include "stage/evidence.h"
#include "stage/subjects.h"
#include "stage/verdicts.h"

#include <stdlib.h>

/* An item is {"id", "subject"}, and "bare" once it has proved too long with its context. */
typedef struct {
    stage_tools *tools;
    const run_record *run;
} judging;

static void write_versions(buffer *out, const judging *work)
{
    for (size_t i = 0; i < work->run->target_count; i++) {
        const run_target *each = &work->run->targets[i];
        if (!each->error && texts_equal(each->driver, work->tools->driver->calls.name))
            buffer_format(out, "- %s %s: %s. %s\n", each->name, text_or(each->version, ""),
                          text_or(each->summary, each->name), text_or(each->caveat, ""));
    }
}

/* `shown` has a member for each text so far, so that cases with the same set-up share it. */
static void write_set_up(buffer *out, const judging *work, const char *name, const cc_plan *plan,
                         json_t *shown)
{
    failure absent;
    const target *described = target_named(work->tools->targets, name, &absent);
    buffer text = {0}, id = {0};
    if (described)
        work->tools->write_set_up(&text, described, plan);
    if (text.size && !json_object_get(shown, text.data)) {
        json_object_set_new(shown, text.data, json_true());
        json_add_plain(&id, json_object_get(plan->test_case, "test_id"));
        buffer_format(out, "<set-up of=\"%s\" first-used-by=\"%s\">\n", name, buffer_text(&id));
        evidence_write_text(out, text.data);
        buffer_add_text(out, "</set-up>\n");
    }
    buffer_free(&id);
    buffer_free(&text);
}

/* Only a target that may be blamed needs the excuse of its configuration. */
static void write_set_ups(buffer *out, const judging *work, const json_t *subject, json_t *shown)
{
    const driver *owner = work->tools->driver;
    json_t *test_case = json_object_get(subject, "case"), *finding, *name;
    failure unfit;
    cc_plan *plan =
        case_validate(owner, test_case, &unfit) ? plan_make(owner, test_case, NULL, &unfit) : NULL;
    if (!plan)
        return;
    size_t i, j;
    json_array_foreach (json_object_get(subject, "findings"), i, finding)
        json_array_foreach (finding_targets(finding), j, name)
            write_set_up(out, work, text_or(json_string_value(name), ""), plan, shown);
    plan_free(plan);
}

/* The case's `expect` is withheld, so that the model's score is a second opinion. */
static void write_anomaly(buffer *out, const judging *work, const json_t *subject)
{
    evidence_write_case(out, work->tools->library, json_object_get(subject, "case"));
    evidence_write_answers(out, json_object_get(subject, "anomaly"));
    const char *name;
    json_t *log;
    json_object_foreach (json_object_get(subject, "logs"), name, log) {
        buffer_format(out, "The log of %s: ", name);
        evidence_write_json(out, "", log);
    }
    buffer_add_text(out, "\n");
}

static void describe_anomalies(void *context, const json_t *items, wording *words)
{
    const judging *work = context;
    bool bare = items_are_bare(items);
    buffer text = {0}, targets = {0};
    json_t *cases = json_array(), *observations = json_array(), *shown = json_object(), *group;
    write_versions(&targets, work);
    buffer_add_text(&targets, bare ? "" : "\n## How some of them are set up\n\n");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *subject = json_object_get(json_array_get(items, i), "subject");
        json_array_append(cases, json_object_get(subject, "case"));
        size_t j;
        json_array_foreach (json_object_get(json_object_get(subject, "anomaly"), "groups"), j,
                            group)
            json_array_append(observations, json_object_get(group, "observation"));
        write_anomaly(&text, work, subject);
        if (!bare)
            write_set_ups(&targets, work, subject, shown);
    }
    prompt_set(words->values, "items", &text);
    prompt_set(words->values, "targets", &targets);
    wording_narrow(words, cases, observations);
    evidence_set_context(work->tools, bare ? NULL : cases, words->values);
    json_decref(shown);
    json_decref(observations);
    json_decref(cases);
}

static bool take_verdicts(void *context, json_t *item, const json_t *entry)
{
    const judging *work = context;
    json_t *subject = json_object_get(item, "subject");
    json_t *verdicts = verdicts_read(entry, subject, work->tools->driver);
    if (!verdicts)
        return false;
    json_object_set_new(subject, "verdicts", verdicts);
    if (work->tools->model->repeats_released && !json_object_get(entry, "verdicts"))
        json_object_set_new(subject, "released", json_true());
    return true;
}

static json_t *judgement_shape(void *context, const wording *words)
{
    const judging *work = context;
    json_t *names = json_array();
    for (size_t i = 0; i < work->run->target_count; i++)
        json_array_append_new(names, json_string(work->run->targets[i].name));
    return object_shape(json_pack("{s{ss} so}", "id", "type", "string", "verdicts",
                                  verdicts_shape(names, words->is_local)));
}

bool judge_anomalies(stage_tools *tools, const json_t *subjects, const run_record *run,
                     failure *why)
{
    judging work = {tools, run};
    json_t *items = json_array(), *subject;
    size_t index;
    json_array_foreach (subjects, index, subject)
        if (!json_object_get(subject, "verdicts"))
            json_array_append_new(items, json_pack("{sO sO}", "id", json_object_get(subject, "id"),
                                                   "subject", subject));
    batch_task task = {.name = "analyze",
                       .list_key = "anomalies",
                       .entry_schema = judgement_shape,
                       .found_by_label = true,
                       .schema_is_strict = true,
                       .context = &work,
                       .describe = describe_anomalies,
                       .take_answer = take_verdicts,
                       .shrink = item_show_bare};
    bool asked = ask_items(tools, &task, items, BATCH_SIZE, why);
    json_decref(items);
    return asked;
}
