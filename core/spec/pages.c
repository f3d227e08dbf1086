#include "spec/pages.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SNIFFED_SIZE = 256 };

static bool check_is_plain_text(const char *text, size_t size, failure *why)
{
    char start[SNIFFED_SIZE] = {0};
    memcpy(start, text, size < sizeof start ? size : sizeof start - 1);
    const char *first = start + strspn(start, " \t\r\n");
    if (starts_with(first, "%PDF-"))
        return bad_input(why, "this is a PDF; give the plain text or Markdown version");
    if (starts_with(first, "<?xml") || starts_with(first, "<rfc"))
        return bad_input(why, "this is XML; give the plain text or Markdown version");
    if (*first == '<' && (strcasestr(first, "<!doctype html") || strcasestr(first, "<html") ||
                          strcasestr(first, "<body") || strncasecmp(first, "<pre", 4) == 0))
        return bad_input(why, "this is an HTML page; give the plain text or Markdown version");
    if (starts_with(start, "\xff\xfe") || starts_with(start, "\xfe\xff"))
        return bad_input(why, "this is UTF-16; save it as UTF-8");
    return !memchr(start, '\0', size < sizeof start ? size : sizeof start - 1) ||
           bad_input(why, "this is not a text file");
}

/* Old RFCs hold stray control characters and a few Latin-1 letters. */
static char *clean_line(const char *line, size_t size)
{
    json_t *as_utf8 = json_stringn(line, size);
    buffer clean = {0};
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)line[i];
        if (byte >= 0x80 && !as_utf8)
            buffer_format(&clean, "%c%c", 0xc0 | byte >> 6, 0x80 | (byte & 0x3f));
        else if (byte >= ' ' || byte == '\t')
            buffer_add(&clean, &byte, 1);
    }
    json_decref(as_utf8);
    while (clean.size && isblank((unsigned char)clean.data[clean.size - 1]))
        buffer_resize(&clean, clean.size - 1);
    return buffer_take(&clean);
}

static bool is_page_footer(const char *line)
{
    const char *mark = strcasestr(line, "[Page ");
    const char *end = mark ? strchr(mark, ']') : NULL;
    return end && end - mark < 12 && (mark == line || !end[1]);
}

/* A page header has its parts spread over the line, and ends in a year or names the document. */
static bool is_page_header(const char *line)
{
    size_t size = strlen(line);
    bool ends_in_year =
        size > 5 && line[size - 5] == ' ' && strspn(line + size - 4, "0123456789") == 4;
    return strstr(line, "   ") && !isblank((unsigned char)*line) &&
           (ends_in_year || starts_with(line, "RFC") || starts_with(line, "Internet-Draft"));
}

static void drop_blank_end(list *lines)
{
    while (lines->count && !*(char *)lines->items[lines->count - 1])
        free(lines->items[--lines->count]);
}

/* The blank lines of a page break hide whether a paragraph ended there. */
static bool continues_paragraph(const list *lines, const char *next)
{
    if (!lines->count)
        return false;
    const char *last = lines->items[lines->count - 1];
    unsigned char end = (unsigned char)last[strlen(last) - 1];
    size_t indent = strspn(next, " ");
    if (islower((unsigned char)next[indent]))
        return end != '.' && end != ':';
    return indent > 0 && indent == strspn(last, " ") && (isalpha(end) || end == ',') &&
           !isdigit((unsigned char)next[indent]);
}

static void add_line(list *lines, buffer *numbers, const char *line, size_t number)
{
    buffer_resize(numbers, lines->count * sizeof number);
    buffer_add(numbers, &number, sizeof number);
    list_add(lines, line);
}

bool numbered_lines_from_text(const char *text, size_t size, list *lines, buffer *numbers,
                              failure *why)
{
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3;
        size -= 3;
    }
    if (!check_is_plain_text(text, size, why))
        return false;
    int line_end = memchr(text, '\n', size) ? '\n' : '\r';
    bool in_break = false, past_header = false;
    size_t number = 1;
    for (const char *end = text + size; text < end; number++) {
        const char *newline = memchr(text, line_end, (size_t)(end - text));
        size_t length = (size_t)((newline ? newline : end) - text);
        char *line = clean_line(text, length);
        bool is_footer = is_page_footer(line);
        in_break = in_break || is_footer || memchr(text, '\f', length);
        text += length + (newline != NULL);
        bool is_header = in_break && !is_footer && !past_header && is_page_header(line);
        past_header = !is_footer && (past_header || is_header);
        if (in_break && (is_footer || is_header || !*line)) {
            free(line);
            continue;
        }
        if (in_break) {
            drop_blank_end(lines);
            if (!continues_paragraph(lines, line))
                add_line(lines, numbers, copy_text(""), number - 1);
        }
        in_break = past_header = false;
        add_line(lines, numbers, line, number);
    }
    return true;
}

bool lines_from_text(const char *text, size_t size, list *lines, failure *why)
{
    buffer numbers = {0};
    bool read = numbered_lines_from_text(text, size, lines, &numbers, why);
    buffer_free(&numbers);
    return read;
}
