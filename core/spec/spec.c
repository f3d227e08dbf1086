#include "spec/spec.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "spec/headings.h"
#include "spec/pages.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { FRONT_PAGE_LINES = 40 };

static unsigned rfc_number_on_front_page(const list *lines)
{
    static const char *const labels[] = {"Request for Comments:", "Request for Comments ", "RFC:"};
    for (size_t i = 0; i < lines->count && i < FRONT_PAGE_LINES; i++)
        for (size_t j = 0; j < COUNT_OF(labels); j++)
            if (strncasecmp(lines->items[i], labels[j], strlen(labels[j])) == 0)
                return (unsigned)strtoul((char *)lines->items[i] + strlen(labels[j]), NULL, 10);
    return 0;
}

static bool opens_back_matter(const char *line)
{
    static const char *const titles[] = {
        "Acknowledgements", "Acknowledgments",    "Author's Address",         "Authors' Addresses",
        "Contributors",     "Editors' Addresses", "Full Copyright Statement", "Index"};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (strcmp(line, titles[i]) == 0)
            return true;
    return false;
}

static spec_section *section_make(const list *lines, const heading *top, size_t end, bool in_rfc)
{
    spec_section *section = allocate(sizeof *section);
    buffer text = {0};
    bool blank_pending = false;
    for (size_t i = top->line; i < end && !(in_rfc && opens_back_matter(lines->items[i])); i++) {
        const char *line = lines->items[i];
        if (*line) {
            buffer_format(&text, "%s%s\n", blank_pending ? "\n" : "", line);
            section->has_body = section->has_body || i >= top->line + top->line_count;
        }
        blank_pending = !*line && text.size;
    }
    /* A numbered paragraph is all heading. */
    section->has_body = section->has_body || ends_with(top->title, ".");
    section->number = heading_number_text(&top->number);
    section->first_line = top->line;
    section->title = copy_text(top->title);
    section->text = buffer_take(&text);
    return section;
}

static void section_free(void *item)
{
    spec_section *section = item;
    if (!section)
        return;
    free(section->number);
    free(section->title);
    free(section->text);
    free(section);
}

static void find_headings(const spec *document, const list *lines, list *headings)
{
    list numbered = {0}, marked = {0};
    find_numbered_headings(lines, &numbered);
    if (!document->rfc)
        find_markdown_headings(lines, &marked);
    else if (!numbered.count)
        find_unnumbered_headings(lines, &numbered);
    bool is_markdown = ends_with(document->path, ".md") || ends_with(document->path, ".markdown");
    bool use_marked = marked.count && (is_markdown || marked.count >= numbered.count);
    *headings = use_marked ? marked : numbered;
    list_free(use_marked ? &numbered : &marked, heading_free);
}

static void cut_sections(spec *document, const list *lines, const list *headings)
{
    size_t first_line = headings->count ? ((heading *)headings->items[0])->line : lines->count;
    if (!document->rfc && first_line > 0) {
        heading top = {.line_count = starts_with(lines->items[0], "#"),
                       .number.depth = 1,
                       .title = "Preamble"};
        document->preamble = section_make(lines, &top, first_line, false);
    }
    for (size_t i = 0; i < headings->count; i++) {
        size_t end =
            i + 1 < headings->count ? ((heading *)headings->items[i + 1])->line : lines->count;
        list_add(&document->sections, section_make(lines, headings->items[i], end, document->rfc));
    }
}

static char *name_from_path(const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    buffer safe = {0};
    size_t size = dot && dot > name ? (size_t)(dot - name) : strlen(name);
    add_escaped(&safe, name, size, size);
    return buffer_take(&safe);
}

spec *spec_parse(const char *text, size_t size, const char *path, failure *why)
{
    spec *document = allocate(sizeof *document);
    document->path = copy_text(path);
    list *lines = &document->lines, headings = {0};
    buffer numbers = {0};
    bool read = numbered_lines_from_text(text, size, lines, &numbers, why);
    document->line_numbers = (size_t *)buffer_take(&numbers);
    if (read) {
        document->rfc = rfc_number_on_front_page(lines);
        document->name =
            document->rfc ? format_text("RFC %u", document->rfc) : name_from_path(path);
        if (!ends_with(path, ".abnf"))
            find_headings(document, lines, &headings);
    }
    if (headings.count > MAX_SECTIONS)
        read = bad_input(why, "more than the limit of %d sections", MAX_SECTIONS);
    if (read)
        cut_sections(document, lines, &headings);
    list_free(&headings, heading_free);
    if (read)
        return document;
    failure_prefix(why, "%s: ", path);
    spec_free(document);
    return NULL;
}

spec *spec_read(const char *path, failure *why)
{
    buffer text = {0};
    spec *document = file_read(path, MAX_SPEC_SIZE, &text, why)
                         ? spec_parse(buffer_text(&text), text.size, path, why)
                         : NULL;
    buffer_free(&text);
    return document;
}

void spec_free(void *document)
{
    spec *owned = document;
    if (!owned)
        return;
    list_free(&owned->sections, section_free);
    section_free(owned->preamble);
    list_free(&owned->lines, free);
    free(owned->line_numbers);
    free(owned->name);
    free(owned->path);
    free(owned);
}

const spec_section *spec_section_numbered(const spec *document, const char *number)
{
    for (size_t i = 0; i < document->sections.count; i++) {
        const spec_section *section = document->sections.items[i];
        if (strcmp(section->number, number) == 0)
            return section;
    }
    return strcmp(number, "0") == 0 ? document->preamble : NULL;
}

bool section_is_within(const char *number, const char *parent)
{
    size_t size = strlen(parent);
    return strncmp(number, parent, size) == 0 && (!number[size] || number[size] == '.');
}

json_t *spec_cite(const spec *document, const char *number)
{
    return document->rfc ? json_pack("{sIss}", "rfc", (json_int_t)document->rfc, "section", number)
                         : json_pack("{ssss}", "spec", document->name, "section", number);
}

char *cited_spec_name(const json_t *cite)
{
    json_int_t rfc = json_integer_at(cite, "rfc", 0);
    return rfc ? format_text("RFC %lld", rfc)
               : copy_text(json_text_at(cite, "spec", "the specification"));
}
