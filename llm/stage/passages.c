#include "stage/passages.h"

#include "base/memory.h"
#include "base/text.h"
#include "spec/sentences.h"
#include "spec/spec.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MIN_HALVED_SIZE = 600, MAX_KEYWORD_NOTE_SIZE = 600 };

static bool holds_no_rules(const spec_section *section)
{
    static const char *const titles[] = {
        "References",         "Normative References",    "Informative References",
        "Acknowledgements",   "Acknowledgments",         "Author's Address",
        "Authors' Addresses", "Full Copyright Statement"};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (strcasecmp(section->title, titles[i]) == 0)
            return true;
    return !section->has_body;
}

static bool has_title(const spec_section *section, const char *const *openings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncasecmp(section->title, openings[i], strlen(openings[i])) == 0)
            return true;
    return false;
}

static bool only_defines_keywords(const spec_section *section)
{
    return strstr(section->text, "\"MUST\"") && strlen(section->text) <= MAX_KEYWORD_NOTE_SIZE;
}

/* A section that requires something is read whatever its title, and so is one that was named. */
static bool is_boilerplate(const spec *document, const spec_section *section, const list *wanted)
{
    static const char *const alone[] = {
        "Introduction", "Abstract",          "Status of This Memo",
        "Copyright",    "Table of Contents", "Intellectual Property",
        "Contributors", "Editor's Address",  "Editors' Addresses"};
    static const char *const with_subsections[] = {"IANA Considerations", "Changes from",
                                                   "Changes since", "Change Log", "Acknowledg"};
    for (size_t i = 0; i < wanted->count; i++)
        if (texts_equal(wanted->items[i], section->number))
            return false;
    bool titled = has_title(section, alone, COUNT_OF(alone)) || only_defines_keywords(section);
    for (size_t i = 0; !titled && i < document->sections.count; i++) {
        const spec_section *parent = document->sections.items[i];
        titled = parent && section_is_within(section->number, parent->number) &&
                 has_title(parent, with_subsections, COUNT_OF(with_subsections));
    }
    return titled && !sentence_level(section->text);
}

static bool is_wanted(const spec_section *section, const list *wanted, bool *matched)
{
    bool found = wanted->count == 0;
    for (size_t i = 0; i < wanted->count; i++)
        if (section_is_within(section->number, wanted->items[i]))
            found = matched[i] = true;
    return found;
}

json_t *passages_select(const list *specs, const list *wanted, bool spares, failure *why)
{
    json_t *passages = json_array();
    bool *matched = allocate(wanted->count + 1);
    for (size_t i = 0; i < specs->count; i++) {
        const spec *document = specs->items[i];
        for (size_t j = 0; j <= document->sections.count; j++) {
            const spec_section *section = j ? document->sections.items[j - 1] : document->preamble;
            if (!section || !is_wanted(section, wanted, matched) || holds_no_rules(section))
                continue;
            json_t *id = document->rfc ? json_sprintf("rfc%u-%s", document->rfc, section->number)
                                       : json_sprintf("%s-%s", document->name, section->number);
            bool spared = spares && document->rfc && is_boilerplate(document, section, wanted);
            json_array_append_new(passages,
                                  json_pack("{so sI ss ss so*}", "id", id, "spec", (json_int_t)i,
                                            "section", section->number, "text", section->text,
                                            "optional", spared ? json_true() : NULL));
        }
    }
    for (size_t i = 0; passages && i < wanted->count; i++) {
        if (matched[i])
            continue;
        failure_set(why, STATUS_BAD_INPUT,
                    "--section %s: no such section; `cornercase sections` lists them",
                    (char *)wanted->items[i]);
        json_decref(passages);
        passages = NULL;
    }
    free(matched);
    return passages;
}

json_t *passages_pack(const json_t *passages, size_t size)
{
    json_t *batches = json_array(), *open = NULL, *passage;
    size_t index, filled = 0;
    json_array_foreach (passages, index, passage) {
        size_t more = json_string_length(json_object_get(passage, "text"));
        if (!open || filled + more > size ||
            json_integer_at(passage, "spec", 0) !=
                json_integer_at(json_array_get(open, 0), "spec", 0)) {
            json_array_append_new(batches, open = json_array());
            filled = 0;
        }
        json_array_append(open, passage);
        filled += more;
    }
    return batches;
}

/* Just past the break nearest the middle, of the best kind that the middle half of the text has. */
static size_t best_cut(const char *text, size_t size)
{
    static const char *const breaks[] = {"\n\n", ".\n", ". ", "\n", " "};
    for (size_t kind = 0; kind < COUNT_OF(breaks); kind++)
        for (size_t away = 0; away < size / 2; away++) {
            size_t at = away % 2 ? size / 2 + away / 2 + 1 : size / 2 - away / 2;
            if (starts_with(text + at, breaks[kind]))
                return at + strlen(breaks[kind]);
        }
    return 0;
}

static void add_half(const json_t *passage, char letter, const char *text, size_t size,
                     json_t *halves)
{
    json_t *half = json_copy((json_t *)passage);
    json_object_set_new(half, "id", json_sprintf("%s%c", json_text_at(passage, "id", ""), letter));
    json_object_set_new(half, "text", json_stringn(text, size));
    json_array_append_new(halves, half);
}

void passage_halve(const json_t *passage, reply_kind trouble, json_t *halves)
{
    (void)trouble;
    const char *text = json_text_at(passage, "text", "");
    size_t size = strlen(text), cut = size >= MIN_HALVED_SIZE ? best_cut(text, size) : 0;
    if (!cut)
        return;
    add_half(passage, 'a', text, cut, halves);
    add_half(passage, 'b', text + cut, size - cut, halves);
}
