#include "stage/batches.h"

#include "base/memory.h"
#include "base/text.h"
#include "model/released.h"
#include "model/reply.h"
#include "model/reply_limit.h"
#include "stage/case_shape.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LABEL_SIZE = 60 };
/* In so few tokens, a local model that is not held back is cut off before it ends. */
enum { MAX_TERSE_ROOM = 2048 };

typedef struct {
    question question; /* first, so that a list of batches is a list of questions */
    const char *list_key;
    json_t *items, *schema;
    char *complaint; /* about the reply before, on a second try */
} batch;

typedef struct {
    stage_tools *tools;
    const batch_task *task;
    wording today, released;
    json_t *schema, *released_schema;
    list next_wave;
} asking;

static void batch_free(void *item)
{
    batch *each = item;
    free(each->question.label);
    free(each->question.prompt);
    free(each->question.released_prompt);
    free(each->question.text);
    free(each->complaint);
    json_decref(each->schema);
    json_decref(each->items);
    free(each);
}

static json_t *slice(const json_t *items, size_t start, size_t end)
{
    json_t *part = json_array();
    for (size_t i = start; i < end && i < json_array_size(items); i++)
        json_array_append(part, json_array_get(items, i));
    return part;
}

/* Takes over `items`. */
static void enqueue(asking *work, json_t *items, const char *complaint)
{
    batch *each = allocate(sizeof *each);
    each->list_key = work->task->list_key;
    each->items = items;
    each->complaint = complaint ? copy_text(complaint) : NULL;
    list_add(&work->next_wave, each);
}

static const char *id_at(const json_t *items, size_t index)
{
    return json_text_at(json_array_get(items, index), "id", "");
}

static char *label_of(const asking *work, const batch *each)
{
    char *label = format_text("%s-%.*s%s", work->task->name, MAX_LABEL_SIZE, id_at(each->items, 0),
                              each->complaint ? "-again" : "");
    for (char *c = label; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '.')
            *c = '-';
    return label;
}

static bool has_id(const json_t *entry, const char *id)
{
    buffer given = {0};
    json_add_plain(&given, json_object_get(entry, "id"));
    bool same = strcmp(buffer_text(&given), id) == 0;
    buffer_free(&given);
    return same;
}

static bool has_entry_for_each(const question *asked, const char *text)
{
    const batch *each = (const batch *)asked;
    failure unreadable;
    json_t *entries = reply_list(text, each->list_key, &unreadable);
    size_t count = json_array_size(each->items), matches = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < json_array_size(entries); j++)
            matches += has_id(json_array_get(entries, j), id_at(each->items, i));
    bool has_each = matches == count && json_array_size(entries) == count;
    json_decref(entries);
    return has_each;
}

static bool are_optional(const json_t *items)
{
    for (size_t i = 0; i < json_array_size(items); i++)
        if (!json_object_get(json_array_get(items, i), "optional"))
            return false;
    return true;
}

static char *prompt_for(const asking *work, const batch *each, wording *words, failure *why)
{
    work->task->describe(work->task->context, each->items, words);
    return wording_fill(words, each->complaint, why);
}

static void fix_ids(json_t *entries, const batch *each)
{
    json_t *keys = json_object_get(json_object_get(entries, "items"), "properties"),
           *ids = json_array();
    json_int_t count = (json_int_t)json_array_size(each->items);
    for (size_t i = 0; i < json_array_size(each->items); i++)
        json_array_append_new(ids, json_string(id_at(each->items, i)));
    json_object_set_new(json_object_get(keys, "id"), "enum", ids);
    json_object_update_new(entries, json_pack("{sI sI}", "minItems", count, "maxItems", count));
}

/* A small model keeps to the ids only if its decoder makes it. A hosted one needs no such help, and
 * could cache nothing if the schema changed with each batch. */
static json_t *schema_for(const asking *work, const batch *each)
{
    if (!work->today.is_local)
        return json_incref(work->schema);
    json_t *schema = json_deep_copy(work->schema);
    json_t *entries = json_object_get(json_object_get(schema, "properties"), each->list_key);
    if (reply_room(&work->tools->model->settings) <= MAX_TERSE_ROOM)
        shape_make_terse(json_object_get(entries, "items"));
    if (work->task->take_answer)
        fix_ids(entries, each);
    shape_flatten(schema);
    return schema;
}

static bool write_question(asking *work, batch *each, failure *why)
{
    const batch_task *task = work->task;
    question *asked = &each->question;
    *asked = (question){.label = label_of(work, each),
                        .prompt = prompt_for(work, each, &work->today, why),
                        .schema = each->schema = schema_for(work, each),
                        .schema_is_strict = task->schema_is_strict,
                        .is_optional = are_optional(each->items),
                        .released_schema = work->released_schema,
                        .is_reply_to = task->found_by_label ? has_entry_for_each : NULL};
    /* A user's prompt that names a later value was never sent by that version. */
    failure later_value;
    if (work->released_schema)
        asked->released_prompt = prompt_for(work, each, &work->released, &later_value);
    return asked->prompt;
}

static void warn(const batch *each, const char *event, const char *detail)
{
    fprintf(stderr, "%s: %s", each->question.label, event);
    print_safely(stderr, detail);
    fputc('\n', stderr);
}

/* Its reply is forgotten, so that the next run asks again. */
static void give_up(asking *work, const batch *each, const char *cause)
{
    warn(each, "given up: ", cause);
    work->tools->failed_batches++;
    model_forget(work->tools->model, &each->question);
}

static void ask_once_more(asking *work, const batch *each, json_t *items, const char *complaint)
{
    if (each->complaint) {
        give_up(work, each, complaint);
    } else {
        warn(each, "asking again: ", complaint);
        enqueue(work, json_incref(items), complaint);
    }
}

static bool divide(asking *work, const batch *each)
{
    size_t count = json_array_size(each->items), half = (count + 1) / 2;
    if (count > 1) {
        enqueue(work, slice(each->items, 0, half), NULL);
        enqueue(work, slice(each->items, half, count), NULL);
        return true;
    }
    json_t *smaller = json_array();
    if (work->task->shrink)
        work->task->shrink(json_array_get(each->items, 0), each->question.kind, smaller);
    count = json_array_size(smaller);
    for (size_t i = 0; i < count; i++)
        enqueue(work, slice(smaller, i, i + 1), NULL);
    json_decref(smaller);
    return count > 0;
}

static void take_answers(asking *work, const batch *each, const json_t *entries)
{
    json_t *missing = json_array();
    buffer complaint = {0};
    for (size_t i = 0; i < json_array_size(each->items); i++) {
        json_t *item = json_array_get(each->items, i);
        bool taken = false;
        for (size_t j = 0; !taken && j < json_array_size(entries); j++)
            taken = has_id(json_array_get(entries, j), id_at(each->items, i)) &&
                    work->task->take_answer(work->task->context, item, json_array_get(entries, j));
        if (taken)
            continue;
        buffer_format(&complaint, "%s%s",
                      complaint.size ? ", " : "it has no well-formed entry for ",
                      id_at(each->items, i));
        json_array_append(missing, item);
    }
    size_t unused =
        json_array_size(entries) + json_array_size(missing) - json_array_size(each->items);
    if (unused)
        fprintf(stderr, "%s: entries ignored as malformed, or for an unknown or repeated id: %zu\n",
                each->question.label, unused);
    if (complaint.size)
        ask_once_more(work, each, missing, complaint.data);
    buffer_free(&complaint);
    json_decref(missing);
}

static void take_reply(asking *work, const batch *each)
{
    const batch_task *task = work->task;
    failure fault;
    json_t *entries = reply_list(each->question.text, task->list_key, &fault);
    work->tools->answered_batches += entries != NULL;
    if (!entries)
        ask_once_more(work, each, each->items, fault.message);
    else if (task->take_answer)
        take_answers(work, each, entries);
    else
        for (size_t i = 0; i < json_array_size(entries); i++)
            task->take_entry(task->context, each->items, json_array_get(entries, i));
    json_decref(entries);
}

static void take_outcome(asking *work, const batch *each)
{
    const question *asked = &each->question;
    bool overflows = asked->kind == REPLY_TOO_LONG || asked->kind == REPLY_CUT_OFF;
    if (overflows && divide(work, each)) {
        warn(each, "split, since ",
             asked->kind == REPLY_CUT_OFF ? "the reply was cut off" : "the prompt is too long");
    } else if (asked->kind == REPLY_CUT_OFF) {
        ask_once_more(work, each, each->items, "it was cut off at the limit on its length");
    } else if (asked->kind == REPLY_COMPLETE) {
        take_reply(work, each);
    } else if (asked->kind != REPLY_PENDING) {
        char *cause = format_text(
            "%s%s", asked->text,
            overflows ? "; give the model a larger context, and the same as --context-tokens" : "");
        give_up(work, each, cause);
        free(cause);
    }
}

static bool ask_wave(asking *work, failure *why)
{
    list wave = work->next_wave;
    work->next_wave = (list){0};
    bool asked = true;
    for (size_t i = 0; asked && i < wave.count; i++)
        asked = write_question(work, wave.items[i], why);
    asked = asked && model_ask(work->tools->model, &wave, why);
    for (size_t i = 0; asked && i < wave.count; i++)
        take_outcome(work, wave.items[i]);
    list_free(&wave, batch_free);
    return asked;
}

/* Gives the schema of a reply. */
static json_t *open_wording(const asking *work, wording *words, failure *why)
{
    const batch_task *task = work->task;
    if (!wording_open(words, work->tools, why))
        return NULL;
    return json_pack("{ss s{s{ss so}} s[s] sb}", "type", "object", "properties", task->list_key,
                     "type", "array", "items", task->entry_schema(task->context, words), "required",
                     task->list_key, "additionalProperties", false);
}

/* Version 0.1.0 joined no batches, so its replies fit only the small ones. */
static bool release_began(asking *work, const json_t *batches)
{
    model *asked = work->tools->model;
    bool began = asked->repeats_released;
    for (size_t i = 0; !began && work->released_schema && i < json_array_size(batches); i++) {
        batch *each = allocate(sizeof *each);
        failure reported_when_asked;
        each->items = json_incref(json_array_get(batches, i));
        began = write_question(work, each, &reported_when_asked) &&
                released_began(asked, &each->question);
        batch_free(each);
    }
    return began;
}

/* A local model charges nothing for a prompt, and is often too weak for a long one. */
static bool joins_batches(asking *work, const json_t *batches)
{
    const stage_tools *tools = work->tools;
    return work->task->join && tools->variant.goes_beyond && !tools->small_batches &&
           !work->today.is_local && !release_began(work, batches);
}

static void enqueue_all(asking *work, const json_t *batches)
{
    bool joins = joins_batches(work, batches);
    json_t *to_join = json_array(), *items;
    size_t index;
    json_array_foreach (batches, index, items) {
        if (joins && !are_optional(items))
            json_array_extend(to_join, items);
        else
            enqueue(work, json_incref(items), NULL);
    }
    json_t *joined = joins ? work->task->join(to_join) : NULL;
    json_array_foreach (joined, index, items)
        enqueue(work, json_incref(items), NULL);
    json_decref(joined);
    json_decref(to_join);
}

bool ask_batches(stage_tools *tools, const batch_task *task, const json_t *batches, failure *why)
{
    asking work = {
        tools, task,
        .today = {task->name, .detail = task->detail, .is_local = model_is_local(tools->model)},
        .released = {task->name, .released = true}};
    bool asked = (work.schema = open_wording(&work, &work.today, why));
    failure later_value;
    if (task->as_released)
        work.released_schema = open_wording(&work, &work.released, &later_value);
    if (asked)
        enqueue_all(&work, batches);
    while (asked && work.next_wave.count)
        asked = ask_wave(&work, why);
    list_free(&work.next_wave, batch_free);
    json_decref(work.schema);
    json_decref(work.released_schema);
    wording_close(&work.today);
    wording_close(&work.released);
    return asked;
}

bool ask_items(stage_tools *tools, const batch_task *task, const json_t *items, size_t size,
               failure *why)
{
    json_t *batches = json_array();
    for (size_t i = 0; i < json_array_size(items); i += size)
        json_array_append_new(batches, slice(items, i, i + size));
    bool asked = ask_batches(tools, task, batches, why);
    json_decref(batches);
    return asked;
}

void item_show_bare(const json_t *item, reply_kind trouble, json_t *smaller)
{
    if (trouble != REPLY_TOO_LONG || json_object_get(item, "bare"))
        return;
    fputs("To fit the model, a case is shown without its sections and the targets' set-up.\n",
          stderr);
    json_t *copy = json_copy((json_t *)item);
    json_object_set_new(copy, "bare", json_true());
    json_array_append_new(smaller, copy);
}

bool items_are_bare(const json_t *items)
{
    return json_object_get(json_array_get(items, 0), "bare");
}
