/* The specification reader: sections, then their sentences and references. */
#include "harness.h"
#include "spec/references.h"
#include "spec/sentences.h"

#include <stdlib.h>

static void read_sentences(const spec *document, const char *text)
{
    list sentences = {0};
    find_keyword_sentences(text, &sentences);
    for (size_t i = 0; i < sentences.count; i++)
        json_decref(sentence_references(document, sentences.items[i]));
    if (sentences.count) {
        char *found = sentence_find(text, sentences.items[0], &(size_t){0});
        char *mark = sentence_mark(sentences.items[0]);
        free(sentence_with_mark(text, mark));
        free(mark);
        free(found);
    }
    list_free(&sentences, free);
}

static void read_as(const uint8_t *data, size_t size, const char *path)
{
    char *text = exact_text(data, size);
    spec *document = spec_parse(text, size, path, &(failure){0});
    free(text);
    if (!document)
        return;
    for (size_t i = 0; i < document->sections.count; i++) {
        const spec_section *section = document->sections.items[i];
        REQUIRE(spec_section_numbered(document, section->number));
        json_t *as_json = json_pack("[s s s]", section->number, section->title, section->text);
        REQUIRE(as_json);
        json_decref(as_json);
        read_sentences(document, section->text);
    }
    spec_free(document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as(data, size, "spec.txt");
    read_as(data, size, "spec.md");
    return 0;
}
