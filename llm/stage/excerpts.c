#include "stage/excerpts.h"

#include "base/memory.h"
#include "base/text.h"
#include "stage/governing.h"
#include "stage/prompt.h"

#include <string.h>

enum { MAX_SUBSECTIONS_SIZE = 12000, MAX_OPENING_SIZE = 3000, MARGIN = 3 };

void excerpt_write(excerpts *context, const char *spec_name, const char *number, const char *text)
{
    buffer *out = &context->text;
    buffer_format(out, "<section spec=\"%s\" number=\"%s\">\n", spec_name, number);
    bool trims = !context->as_released && starts_with(spec_name, "RFC ");
    for (const char *line = text; *line;) {
        if (trims && strspn(line, " ") >= MARGIN)
            line += MARGIN;
        size_t size = strcspn(line, "\n");
        buffer_format(out, "%.*s\n", (int)size, line);
        line += size + (line[size] == '\n');
    }
    buffer_add_text(out, "</section>\n\n");
}

static bool is_new(list *seen, const void *item)
{
    for (size_t i = 0; i < seen->count; i++)
        if (seen->items[i] == item)
            return false;
    list_add(seen, item);
    return true;
}

static void add_section(excerpts *context, const spec *document, const spec_section *section)
{
    if (is_new(&context->shown, section))
        excerpt_write(context, document->name, section->number, section->text);
}

static void add_subsections(excerpts *context, const spec *document, const char *parent)
{
    size_t size = 0;
    for (size_t i = 0; i < document->sections.count; i++) {
        const spec_section *section = document->sections.items[i];
        if (section_is_within(section->number, parent) &&
            (size += strlen(section->text)) <= MAX_SUBSECTIONS_SIZE)
            add_section(context, document, section);
    }
}

void excerpts_add(excerpts *context, spec_library *library, const json_t *cite)
{
    const spec *document = library_cited_or_warn(library, cite);
    const spec_section *section =
        document ? spec_section_numbered(document, json_text_at(cite, "section", "")) : NULL;
    if (!section)
        return;
    add_section(context, document, section);
    if (!section->has_body)
        add_subsections(context, document, section->number);
}

/* What a parent says ahead of its subsections holds for them. */
static void add_parents(excerpts *context, const spec *document, const spec_section *child)
{
    for (size_t i = 0; i < document->sections.count; i++) {
        const spec_section *section = document->sections.items[i];
        if (section->has_body && section_is_within(child->number, section->number) &&
            strlen(section->text) <= MAX_OPENING_SIZE)
            add_section(context, document, section);
    }
}

static void add_general_rules(excerpts *context, const stage_tools *tools, const spec *document,
                              const list *subjects, size_t run)
{
    json_t *rules = governing_rules(tools->general_rules, document, subjects, run, &context->shown),
           *text;
    const char *number;
    json_object_foreach (rules, number, text)
        excerpt_write(context, document->name, number, json_string_value(text));
    json_decref(rules);
}

void excerpts_add_governing(excerpts *context, const stage_tools *tools, const json_t *cites,
                            size_t run)
{
    list documents = {0};
    for (size_t i = 0; tools->variant.goes_beyond && i < json_array_size(cites); i++) {
        const spec *document = library_cited_at_hand(tools->library, json_array_get(cites, i));
        if (!document || !is_new(&documents, document))
            continue;
        list subjects = {0};
        for (size_t j = i; j < json_array_size(cites); j++) {
            const json_t *cite = json_array_get(cites, j);
            const spec_section *section =
                spec_section_numbered(document, json_text_at(cite, "section", ""));
            if (section && library_cited_at_hand(tools->library, cite) == document) {
                list_add(&subjects, section);
                add_parents(context, document, section);
            }
        }
        add_general_rules(context, tools, document, &subjects, run);
        list_free(&subjects, NULL);
    }
    list_free(&documents, NULL);
}

void excerpts_set(excerpts *context, json_t *values, const char *name)
{
    if (!context->text.size)
        buffer_add_text(&context->text, "(none)");
    prompt_set(values, name, &context->text);
    list_free(&context->shown, NULL);
}
