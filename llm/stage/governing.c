#include "stage/governing.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Words count as one if they begin with the same STEM_SIZE letters. */
enum { STEM_SIZE = 6, MIN_WORD_SIZE = 3, MAX_RULES = 5, MAX_RULES_SIZE = 2500 };

static const char *const stems_of_duty[] = {"must", "shall", "should"};
static const char *const stems_of_fault[] = {
    "error",  "errors", "errone", "malfor", "invali", "illega", "incorr", "badly",
    "unknow", "unreco", "unsupp", "unexpe", "violat", "proble", "reject", "ignore"};

static void add_stems(json_t *stems, const char *text, size_t size)
{
    char stem[STEM_SIZE];
    size_t letters = 0;
    for (size_t i = 0; i <= size; i++) {
        if (i < size && isalnum((unsigned char)text[i])) {
            if (letters < STEM_SIZE)
                stem[letters++] = (char)tolower((unsigned char)text[i]);
            continue;
        }
        if (letters >= MIN_WORD_SIZE)
            json_object_setn_new(stems, stem, letters, json_true());
        letters = 0;
    }
}

static bool has_any(const json_t *stems, const char *const *wanted, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (json_object_get(stems, wanted[i]))
            return true;
    return false;
}

static void add_rules_of(const spec_section *section, size_t place, json_t *rules)
{
    for (const char *at = section->text; *(at += strspn(at, "\n"));) {
        const char *end = strstr(at, "\n\n");
        size_t size = end ? (size_t)(end - at) : strlen(at);
        json_t *stems = json_object();
        add_stems(stems, at, size);
        if (has_any(stems, stems_of_duty, COUNT_OF(stems_of_duty)) &&
            has_any(stems, stems_of_fault, COUNT_OF(stems_of_fault)))
            json_array_append_new(rules, json_pack("{sI ss% sO}", "section", (json_int_t)place,
                                                   "text", at, size, "stems", stems));
        json_decref(stems);
        at += size;
    }
}

/* {"rules": [{"section", "text", "stems"}], "spread": in how many sections each stem is}. */
static json_t *index_of(const spec *document)
{
    json_t *rules = json_array(), *spread = json_object(), *present;
    for (size_t i = 0; i < document->sections.count; i++) {
        const spec_section *section = document->sections.items[i];
        json_t *stems = json_object();
        const char *stem;
        add_stems(stems, section->text, strlen(section->text));
        json_object_foreach (stems, stem, present)
            json_count(spread, stem, 1);
        json_decref(stems);
        add_rules_of(section, i, rules);
    }
    return json_pack("{so so}", "rules", rules, "spread", spread);
}

/* The number of times that the sections can be halved before only those with the stem are left. */
static size_t rarity(const json_t *spread, const char *stem, size_t sections)
{
    size_t halvings = 0;
    for (size_t count = (size_t)json_integer_at(spread, stem, 1); count <= sections; count *= 2)
        halvings++;
    return halvings;
}

/* The square of the cosine, but for a factor that all rules share. */
static double likeness(const json_t *rule, const json_t *wanted, const json_t *spread,
                       size_t sections)
{
    double shared = 0, all = 0;
    const char *stem;
    json_t *present;
    json_object_foreach (json_object_get(rule, "stems"), stem, present) {
        double weight = (double)rarity(spread, stem, sections);
        all += weight * weight;
        shared += json_object_get(wanted, stem) ? weight * weight : 0;
    }
    return all > 0 ? shared * shared / all : 0;
}

static const spec_section *section_of(const spec *document, const json_t *rule)
{
    return document->sections.items[json_integer_at(rule, "section", 0)];
}

static bool is_listed(const list *sections, const spec_section *section)
{
    for (size_t i = 0; i < sections->count; i++)
        if (sections->items[i] == section)
            return true;
    return false;
}

static void choose(const json_t *rules, double *scores, bool *is_chosen)
{
    size_t room = MAX_RULES_SIZE;
    for (size_t chosen = 0; chosen < MAX_RULES; chosen++) {
        double *best = NULL;
        size_t best_size = 0;
        for (size_t i = 0; i < json_array_size(rules); i++) {
            size_t size = strlen(json_text_at(json_array_get(rules, i), "text", ""));
            if (size <= room && scores[i] > (best ? *best : 0)) {
                best = &scores[i];
                best_size = size;
            }
        }
        if (!best)
            return;
        *best = 0;
        is_chosen[best - scores] = true;
        room -= best_size;
    }
}

static json_t *stems_of_run(const list *subjects, size_t first, size_t run)
{
    json_t *stems = json_object();
    for (size_t i = first; i < first + run && i < subjects->count; i++) {
        const char *text = ((spec_section *)subjects->items[i])->text;
        add_stems(stems, text, strlen(text));
    }
    return stems;
}

json_t *governing_rules(json_t *known, const spec *document, const list *subjects, size_t run,
                        const list *shown)
{
    if (!json_object_get(known, document->name))
        json_object_set_new(known, document->name, index_of(document));
    const json_t *index = json_object_get(known, document->name);
    json_t *rules = json_object_get(index, "rules"), *rule;
    double *scores = allocate((json_array_size(rules) + 1) * sizeof *scores);
    bool *is_chosen = allocate((json_array_size(rules) + 1) * sizeof *is_chosen);
    size_t place;
    for (size_t first = 0; first < subjects->count; first += run) {
        json_t *wanted = stems_of_run(subjects, first, run);
        json_array_foreach (rules, place, rule)
            if (!is_listed(shown, section_of(document, rule)))
                scores[place] = likeness(rule, wanted, json_object_get(index, "spread"),
                                         document->sections.count);
        choose(rules, scores, is_chosen);
        json_decref(wanted);
    }
    json_t *found = json_object();
    json_array_foreach (rules, place, rule) {
        const char *number = section_of(document, rule)->number;
        if (is_chosen[place])
            json_object_set_new(found, number,
                                json_sprintf("%s%s\n[...]\n",
                                             json_text_at(found, number, "[...]\n"),
                                             json_text_at(rule, "text", "")));
    }
    free(scores);
    free(is_chosen);
    return found;
}
