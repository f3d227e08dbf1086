/* The ABNF reader, as a plain file and inside a text; then the strings of the first rules. */
#include "grammar/boundaries.h"
#include "grammar/literals.h"
#include "harness.h"

#include <stdlib.h>

enum { RULES_TRIED = 2 };

static void try_rule(grammar *rules, rule *tried)
{
    list strings = {0};
    if (find_boundaries(rules, tried, &(list){0}, &strings, &(failure){0})) {
        const boundary_string *ordinary = strings.items[0];
        REQUIRE(ordinary->side == LABEL_VALID && ordinary->text.size == tried->shortest);
    }
    for (size_t i = 0; i < strings.count; i++) {
        json_t *why = json_string(((boundary_string *)strings.items[i])->why);
        REQUIRE(why);
        json_decref(why);
    }
    list_free(&strings, boundary_string_free);
}

static void read_as(const uint8_t *data, size_t size, const char *path)
{
    char *text = exact_text(data, size);
    spec *document = spec_parse(text, size, path, &(failure){0});
    free(text);
    if (!document)
        return;
    json_t *tokens = json_array();
    grammar_add_literals(document, tokens);
    json_decref(tokens);
    spec_library library = {.offline = true, .folder = "/nonexistent"};
    grammar rules;
    grammar_open(&rules, &library, &(list){(void *[]){document}, 1, 1});
    const rule_set *set = rules.sets.items[0];
    for (size_t i = 0; i < set->rules.count && i < RULES_TRIED; i++)
        try_rule(&rules, set->rules.items[i]);
    grammar_prepare(&rules, &set->rules);
    grammar_close(&rules);
    library_free(&library);
    spec_free(document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as(data, size, size % 2 ? "spec.abnf" : "spec.md");
    return 0;
}
