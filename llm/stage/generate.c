#include "stage/generate.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "base/text.h"
#include "case/test_case.h"
#include "engine/expansion.h"
#include "spec/sentences.h"
#include "stage/batches.h"
#include "stage/case_shape.h"
#include "stage/excerpts.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* How much text goes with a constraint. One that is too long for the model steps down. */
enum { SENTENCE_ONLY, OWN_SECTION, CITED_SECTIONS };

/* An item is {"id", "constraint", "context", "valid": [case], "rejected": [{"case", "error"}]},
 * with "history" in a later round. */
typedef struct {
    stage_tools *tools;
    generation_counts *counts;
    bool repairing;
} generation;

static bool names_its_spec(const json_t *constraint)
{
    return json_object_get(constraint, "rfc") || json_object_get(constraint, "spec");
}

static void write_constraint(buffer *out, const json_t *constraint)
{
    char *name = cited_spec_name(constraint);
    buffer_format(out, "### %s (%s, section %s)\n\n> %s\n\n", json_text_at(constraint, "id", ""),
                  name, json_text_at(constraint, "section", ""),
                  json_text_at(constraint, "sentence", ""));
    if (*json_text_at(constraint, "rule", ""))
        buffer_format(out, "The constraint to test is one that this only implies: %s\n\n",
                      json_text_at(constraint, "rule", ""));
    free(name);
}

static void write_rejected(buffer *out, const json_t *rejected)
{
    for (size_t i = 0; i < json_array_size(rejected); i++) {
        const json_t *each = json_array_get(rejected, i);
        buffer_add_text(out, "Case: ");
        json_add(out, json_object_get(each, "case"));
        buffer_format(out, "\nError: %s\n\n", json_text_at(each, "error", ""));
    }
}

static void add_context(const generation *work, const json_t *item, excerpts *context)
{
    const json_t *constraint = json_object_get(item, "constraint");
    const json_t *references = json_object_get(constraint, "references");
    json_int_t depth = json_integer_at(item, "context", SENTENCE_ONLY);
    if (depth >= OWN_SECTION && names_its_spec(constraint))
        excerpts_add(context, work->tools->library, constraint);
    for (size_t i = 0; depth >= CITED_SECTIONS && i < json_array_size(references); i++)
        excerpts_add(context, work->tools->library, json_array_get(references, i));
}

static void describe_constraints(void *context, const json_t *items, wording *words)
{
    const generation *work = context;
    buffer text = {0};
    excerpts sections = {.as_released = words->released};
    json_t *governed = json_array();
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        write_constraint(&text, json_object_get(item, "constraint"));
        if (work->repairing) {
            write_rejected(&text, json_object_get(item, "rejected"));
        } else {
            buffer_add_text(&text, json_text_at(item, "history", ""));
            add_context(work, item, &sections);
            if (!words->released && json_integer_at(item, "context", 0) == CITED_SECTIONS)
                json_array_append(governed, json_object_get(item, "constraint"));
        }
    }
    excerpts_add_governing(&sections, work->tools, governed, BATCH_SIZE);
    json_decref(governed);
    prompt_set(words->values, "items", &text);
    excerpts_set(&sections, words->values, "context");
}

static void show_less_context(const json_t *item, reply_kind trouble, json_t *smaller)
{
    json_int_t depth = json_integer_at(item, "context", SENTENCE_ONLY);
    if (trouble != REPLY_TOO_LONG || depth == SENTENCE_ONLY)
        return;
    const json_t *references = json_object_get(json_object_get(item, "constraint"), "references");
    depth = depth == CITED_SECTIONS && json_array_size(references) ? OWN_SECTION : SENTENCE_ONLY;
    fprintf(stderr, "%s: to fit the model, it is shown without %s\n", json_text_at(item, "id", ""),
            depth == OWN_SECTION ? "the sections that it cites" : "its section");
    json_t *copy = json_copy((json_t *)item);
    json_object_set_new(copy, "context", json_integer(depth));
    json_array_append_new(smaller, copy);
}

static const char *side_of(const json_t *proposed)
{
    const char *tag = json_text_at(proposed, "tag", ""), *last = strrchr(tag, '_');
    const char *side = last ? last + 1 : tag;
    if (strcasecmp(side, "Positive") == 0)
        return "Positive";
    return strcasecmp(side, "Negative") == 0 ? "Negative" : NULL;
}

static json_t *cites_of(const json_t *constraint)
{
    char *mark = sentence_mark(json_text_at(constraint, "sentence", ""));
    json_t *cites = json_pack("[{sO* sO* sO ss}]", "rfc", json_object_get(constraint, "rfc"),
                              "spec", json_object_get(constraint, "spec"), "section",
                              json_object_get(constraint, "section"), "sentence", mark);
    json_array_extend(cites, json_object_get(constraint, "references"));
    free(mark);
    return cites;
}

/* As prompts/generate.md tells the model. */
enum { MAX_GENERATED_SWEEP = 256 };

/* Where a case comes from is ours to say, whatever the model wrote. */
static json_t *case_from(const driver *owner, const json_t *constraint, json_t *proposed)
{
    const char *id = json_text_at(constraint, "id", "");
    json_t *made =
        json_pack("{ss ss sO* so sO so}", "test_id", id, "driver", owner->calls.name, "description",
                  json_object_get(proposed, "description"), "tag",
                  json_sprintf("%s_%s", id, side_of(proposed)), "constraint",
                  json_object_get(constraint, "sentence"), "cites", cites_of(constraint));
    json_object_update_missing(made, proposed);
    static const char *const not_the_models[] = {"control", "topic",        "published", "implied",
                                                 "swept",   "former_topic", "if_broken"};
    for (size_t i = 0; i < COUNT_OF(not_the_models); i++)
        json_object_del(made, not_the_models[i]);
    if (json_is_true(json_object_get(constraint, "implied")))
        json_object_set_new(made, "implied", json_true());
    if (!json_object_size(json_object_get(made, "if_offered")))
        json_object_del(made, "if_offered");
    if (!json_array_size(json_object_get(made, "sweep")))
        json_object_del(made, "sweep");
    const json_t *expect = json_object_get(made, "expect");
    if (!expect || json_is_null(expect) || (json_is_array(expect) && !json_array_size(expect))) {
        json_object_del(made, "expect");
        json_object_del(made, "level");
    }
    return made;
}

static json_t *valid_case(const driver *owner, const json_t *constraint, json_t *proposed,
                          failure *why)
{
    if (!side_of(proposed)) {
        failure_set(why, STATUS_BAD_INPUT, "tag: must be Positive or Negative");
        return NULL;
    }
    json_t *made = case_from(owner, constraint, proposed);
    if (case_expand(owner, made, MAX_GENERATED_SWEEP, NULL, NULL, why) &&
        (!json_object_get(made, "expect") || json_object_get(made, "level") ||
         bad_input(why, "level: this key is required with expect")))
        return made;
    json_decref(made);
    return NULL;
}

static bool take_cases(void *context, json_t *item, const json_t *entry)
{
    generation *work = context;
    json_t *cases = json_object_get(entry, "cases"), *proposed;
    size_t index;
    json_array_foreach (cases, index, proposed) {
        failure fault;
        json_t *made =
            valid_case(work->tools->driver, json_object_get(item, "constraint"), proposed, &fault);
        if (made) {
            json_array_append_new(json_object_get(item, "valid"), made);
            work->counts->repaired += work->repairing;
        } else if (!work->repairing) {
            json_array_append_new(
                json_object_get(item, "rejected"),
                json_pack("{sO so}", "case", proposed, "error", text_to_json(fault.message)));
            work->counts->invalid++;
        }
    }
    return json_is_array(cases);
}

static json_t *cases_shape(void *context, const wording *words)
{
    (void)context;
    return object_shape(
        json_pack("{s{ss} so}", "id", "type", "string", "cases", case_list_shape(words)));
}

/* The cases for so many fill about half of a reply's default limit. */
enum { MIN_JOINED = 18, MAX_JOINED = 25 };

static const char *section_at(const json_t *items, size_t index)
{
    return json_text_at(json_object_get(json_array_get(items, index), "constraint"), "section", "");
}

/* A batch ends with a section if it can, since one that two batches share is paid for twice. */
static json_t *join_constraints(const json_t *items)
{
    json_t *batches = json_array(), *open = NULL, *item;
    size_t index;
    json_array_foreach (items, index, item) {
        size_t count = json_array_size(open);
        if (!open || count == MAX_JOINED ||
            (count >= MIN_JOINED &&
             !texts_equal(section_at(items, index), section_at(open, count - 1))))
            json_array_append_new(batches, open = json_array());
        json_array_append(open, item);
    }
    return batches;
}

static bool ask_for_cases(generation *work, const char *prompt, const json_t *items, failure *why)
{
    batch_task task = {.name = prompt,
                       .list_key = "constraints",
                       .entry_schema = cases_shape,
                       .as_released = true,
                       .found_by_label = work->repairing,
                       .context = work,
                       .describe = describe_constraints,
                       .take_answer = take_cases,
                       .shrink = work->repairing ? NULL : show_less_context,
                       .join = join_constraints};
    return ask_items(work->tools, &task, items, BATCH_SIZE, why);
}

/* It waits for every first reply, so that its batches are the same on each run. */
static bool repair(generation *work, const json_t *items, failure *why)
{
    if (!stage_is_complete(work->tools))
        return true;
    json_t *faulty = json_array(), *item;
    size_t index;
    json_array_foreach (items, index, item)
        if (json_array_size(json_object_get(item, "rejected")))
            json_array_append(faulty, item);
    work->repairing = true;
    bool asked = ask_for_cases(work, "repair", faulty, why);
    json_decref(faulty);
    return asked;
}

static bool is_first(json_t *seen, char *key)
{
    bool first = !json_object_get(seen, key);
    json_object_set_new(seen, key, json_true());
    free(key);
    return first;
}

static void add_distinct(generation *work, const json_t *items, json_t *cases)
{
    const driver *owner = work->tools->driver;
    json_t *inputs = json_object(), *ids = json_object(), *covered = json_object(), *each;
    size_t index;
    json_array_foreach (cases, index, each) {
        is_first(inputs, case_fingerprint(owner, each));
        is_first(ids, case_id(each));
        is_first(covered, case_constraint_id(each));
    }
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        size_t number = 0;
        json_array_foreach (json_object_get(item, "valid"), index, each) {
            if (!is_first(inputs, case_fingerprint(owner, each))) {
                work->counts->repeated++;
                continue;
            }
            do
                json_object_set_new(each, "test_id",
                                    json_sprintf("%s-%zu", json_text_at(item, "id", ""), ++number));
            while (!is_first(ids, case_id(each)));
            is_first(covered, case_constraint_id(each));
            json_array_append(cases, each);
            work->counts->added++;
        }
    }
    size_t total = json_array_size(items), with_cases = json_object_size(covered);
    work->counts->constraints_without_cases = total > with_cases ? total - with_cases : 0;
    json_decref(covered);
    json_decref(ids);
    json_decref(inputs);
}

bool generate_cases(stage_tools *tools, const json_t *constraints, const json_t *history,
                    json_t *cases, generation_counts *counts, failure *why)
{
    *counts = (generation_counts){0};
    generation work = {.tools = tools, .counts = counts};
    json_t *items = json_array(), *to_ask = json_array(), *constraint;
    size_t index;
    json_array_foreach (constraints, index, constraint) {
        const char *id = json_text_at(constraint, "id", "");
        json_t *item =
            json_pack("{ss sO si s[] s[] sO*}", "id", id, "constraint", constraint, "context",
                      tools->variant.with_references ? CITED_SECTIONS : OWN_SECTION, "valid",
                      "rejected", "history", json_object_get(history, id));
        json_array_append_new(items, item);
        /* Without "constraints first", a constraint comes with its cases. */
        if (history ? json_object_get(history, id) != NULL : !take_cases(&work, item, constraint))
            json_array_append(to_ask, item);
    }
    bool asked = ask_for_cases(&work, history ? "more" : "generate", to_ask, why) &&
                 repair(&work, items, why);
    add_distinct(&work, items, cases);
    json_decref(to_ask);
    json_decref(items);
    return asked;
}
