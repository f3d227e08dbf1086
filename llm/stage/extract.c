#include "stage/extract.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "spec/references.h"
#include "spec/sentences.h"
#include "stage/batches.h"
#include "stage/case_shape.h"
#include "stage/excerpts.h"
#include "stage/passages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* What is implied often shows only across neighbouring sections, so that pass reads several. */
enum { IMPLIED_BATCH_SIZE = 20000 };
/* About five pages, which single sections often reach. */
enum { JOINED_SIZE = 12000 };
/* A small model quotes a heading unless it must go on. */
enum { MIN_QUOTATION_SIZE = 12 };

static const char classes_text[] = "[\"range\",\"size\",\"format\",\"dependency\",\"presence\","
                                   "\"enumeration\",\"ordering\",\"cross-field\"]";

typedef struct {
    size_t order[5]; /* implied last; then by specification, section, place, and arrival */
    json_t *constraint;
} found_constraint;

typedef struct {
    stage_tools *tools;
    const extraction_scope *scope;
    extraction_counts *counts;
    json_t *classes;
    bool implied;
    list found;
} extraction;

static const spec *spec_of(const extraction *work, const json_t *passage)
{
    return work->scope->specs.items[json_integer_at(passage, "spec", 0)];
}

static size_t section_index(const spec *document, const spec_section *section)
{
    for (size_t i = 0; i < document->sections.count; i++)
        if (document->sections.items[i] == section)
            return i + 1;
    return 0;
}

/* A word or two is in any text, and proves nothing. */
static bool has_three_words(const char *sentence)
{
    return strchr(sentence, ' ') != strrchr(sentence, ' ');
}

static const spec_section *section_of(const extraction *work, const json_t *passage)
{
    return spec_section_numbered(spec_of(work, passage), json_text_at(passage, "section", ""));
}

/* `generate` reads the file again, perhaps from another folder. */
static json_t *whole_path(const char *path)
{
    char *whole = realpath(path, NULL);
    json_t *text = text_to_json(whole ? whole : path);
    free(whole);
    return text;
}

static json_t *add_constraint(extraction *work, const json_t *passage, const char *sentence,
                              size_t place)
{
    const spec *document = spec_of(work, passage);
    const spec_section *section = section_of(work, passage);
    json_t *constraint = json_pack("{sn}", "id");
    json_object_update_new(constraint, spec_cite(document, section->number));
    json_object_update_new(constraint, json_pack("{ss sn ss? so}", "sentence", sentence, "class",
                                                 "level", sentence_level(sentence), "references",
                                                 sentence_references(document, sentence)));
    if (document->is_users_file)
        json_object_set_new(constraint, "file", whole_path(document->path));
    found_constraint *found = allocate(sizeof *found);
    *found = (found_constraint){{work->implied, (size_t)json_integer_at(passage, "spec", 0),
                                 section_index(document, section), place, work->found.count},
                                constraint};
    list_add(&work->found, found);
    return constraint;
}

/* The new constraint, or NULL if the passage's section does not hold the quotation. */
static json_t *add_if_quoted(extraction *work, const json_t *passage, const char *quotation)
{
    size_t place;
    char *sentence = sentence_find(section_of(work, passage)->text, quotation, &place);
    json_t *constraint = sentence && has_three_words(sentence)
                             ? add_constraint(work, passage, sentence, place)
                             : NULL;
    free(sentence);
    return constraint;
}

static void take_constraint(void *context, const json_t *passages, const json_t *entry)
{
    extraction *work = context;
    const char *quotation =
        json_is_string(entry) ? json_string_value(entry) : json_text_at(entry, "sentence", "");
    const char *rule = json_text_at(entry, "rule", ""), *class = json_text_at(entry, "class", "");
    json_t *constraint = NULL;
    for (size_t i = 0; !constraint && i < json_array_size(passages); i++)
        constraint = add_if_quoted(work, json_array_get(passages, i), quotation);
    if (!constraint) {
        work->counts->not_in_text++;
        return;
    }
    if (json_has_text(work->classes, class))
        json_object_set_new(constraint, "class", json_string(class));
    if (work->implied)
        json_object_update_new(constraint,
                               json_pack("{sn sb ss}", "level", "implied", true, "rule", rule));
    if (!work->tools->variant.constraints_first && !work->implied) {
        json_t *cases = json_object_get(entry, "cases");
        json_object_set_new(constraint, "cases",
                            json_is_array(cases) ? json_incref(cases) : json_array());
    }
}

static void add_cited_sections(extraction *work, const json_t *passage, excerpts *context)
{
    size_t place;
    const char *text = json_text_at(passage, "text", "");
    char *one_line = sentence_find(text, text + strcspn(text, "\n"), &place);
    json_t *references = sentence_references(spec_of(work, passage), one_line ? one_line : "");
    for (size_t i = 0; i < json_array_size(references); i++)
        excerpts_add(context, work->tools->library, json_array_get(references, i));
    json_decref(references);
    free(one_line);
}

static void describe_passages(void *context, const json_t *passages, wording *words)
{
    extraction *work = context;
    const variant *method = &work->tools->variant;
    excerpts text = {.as_released = words->released}, cited = text;
    for (size_t i = 0; i < json_array_size(passages); i++) {
        const json_t *passage = json_array_get(passages, i);
        excerpt_write(&text, spec_of(work, passage)->name, json_text_at(passage, "section", ""),
                      json_text_at(passage, "text", ""));
        if (method->with_references && !method->constraints_first)
            add_cited_sections(work, passage, &cited);
    }
    excerpts_set(&text, words->values, "items");
    excerpts_set(&cited, words->values, "context");
}

static bool asks_for_cases(const extraction *work)
{
    return !work->tools->variant.constraints_first && !work->implied;
}

static json_t *constraint_shape(void *context, const wording *words)
{
    const extraction *work = context;
    json_t *keys = json_pack("{s{ss}}", "sentence", "type", "string");
    if (words->is_local)
        json_object_set_new(json_object_get(keys, "sentence"), "minLength",
                            json_integer(MIN_QUOTATION_SIZE));
    if (work->implied)
        json_object_set_new(keys, "rule", json_pack("{ss}", "type", "string"));
    if (asks_for_cases(work))
        json_object_set_new(keys, "cases", case_list_shape(words));
    else
        json_object_set_new(keys, "class",
                            json_pack("{ss sO}", "type", "string", "enum", work->classes));
    return object_shape(keys);
}

static json_t *join_sections(const json_t *passages)
{
    return passages_pack(passages, JOINED_SIZE);
}

static bool ask_about(extraction *work, const json_t *passages, size_t batch_size, failure *why)
{
    bool direct = asks_for_cases(work);
    json_t *batches = passages_pack(passages, batch_size);
    const char *name = direct ? "direct" : "extract";
    batch_task task = {.name = work->implied ? "implied" : name,
                       .list_key = "constraints",
                       .entry_schema = constraint_shape,
                       .as_released = true,
                       .detail = direct ? OUTLINE_FULL : OUTLINE_BRIEF,
                       .schema_is_strict = !direct,
                       .context = work,
                       .describe = describe_passages,
                       .take_entry = take_constraint,
                       .shrink = passage_halve,
                       .join = work->implied ? NULL : join_sections};
    bool asked = ask_batches(work->tools, &task, batches, why);
    json_decref(batches);
    return asked;
}

static void list_keyword_sentences(extraction *work, const json_t *passages)
{
    for (size_t i = 0; i < json_array_size(passages); i++) {
        const json_t *passage = json_array_get(passages, i);
        list sentences = {0};
        find_keyword_sentences(json_text_at(passage, "text", ""), &sentences);
        for (size_t j = 0; j < sentences.count; j++)
            add_constraint(work, passage, sentences.items[j], j);
        list_free(&sentences, free);
    }
}

static int compare_found(const void *left, const void *right)
{
    const found_constraint *a = *(void *const *)left, *b = *(void *const *)right;
    for (size_t i = 0; i < COUNT_OF(a->order); i++)
        if (a->order[i] != b->order[i])
            return a->order[i] < b->order[i] ? -1 : 1;
    return 0;
}

/* Ids follow the text, so they do not depend on the order in which replies came. */
static void number_distinct(extraction *work, json_t *constraints)
{
    if (work->found.count)
        qsort((void *)work->found.items, work->found.count, sizeof(void *), compare_found);
    json_t *seen = json_object();
    for (size_t i = 0; i < work->found.count; i++) {
        json_t *constraint = ((found_constraint *)work->found.items[i])->constraint;
        char *key = format_text("%s%s", json_text_at(constraint, "sentence", ""),
                                json_text_at(constraint, "rule", ""));
        json_t *first = json_object_get(seen, key);
        if (first) {
            json_array_extend(json_object_get(first, "cases"),
                              json_object_get(constraint, "cases"));
            work->counts->repeated++;
        } else {
            json_object_set(seen, key, constraint);
            json_array_append(constraints, constraint);
            json_object_set_new(constraint, "id",
                                json_sprintf("C%zu", json_array_size(constraints)));
            work->counts->implied += json_is_true(json_object_get(constraint, "implied"));
        }
        json_decref(constraint);
        free(key);
    }
    json_decref(seen);
}

bool extract_constraints(stage_tools *tools, const extraction_scope *scope, json_t *constraints,
                         extraction_counts *counts, failure *why)
{
    json_t *passages =
        passages_select(&scope->specs, &scope->sections, tools->variant.goes_beyond, why);
    if (!passages)
        return false;
    *counts = (extraction_counts){.sections = json_array_size(passages)};
    for (size_t i = 0; tools->model && i < counts->sections; i++)
        counts->skipped += json_object_get(json_array_get(passages, i), "optional") != NULL;
    extraction work = {.tools = tools, .scope = scope, .counts = counts};
    work.classes = json_loads(classes_text, 0, NULL);
    bool done = true;
    if (!tools->model) {
        list_keyword_sentences(&work, passages);
    } else {
        done = ask_about(&work, passages, tools->variant.by_section ? 0 : SIZE_MAX, why);
        work.implied = scope->implied;
        done = done && (!work.implied || ask_about(&work, passages, IMPLIED_BATCH_SIZE, why));
    }
    number_distinct(&work, constraints);
    list_free(&work.found, free);
    json_decref(work.classes);
    json_decref(passages);
    return done;
}
