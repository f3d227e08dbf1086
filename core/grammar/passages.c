#include "grammar/passages.h"

#include "base/text.h"
#include "grammar/parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { TAB_WIDTH = 8, MAX_PASSAGES = 20000 };

typedef enum { IN_PROSE, IN_GRAMMAR, IN_OTHER_CODE } surroundings;

typedef struct {
    rule_set *set;
    const spec *document;
    list lines;
    surroundings zone;
    bool in_fence;
    size_t sections_passed;
} scan;

/* What the lines of a rule so far leave unfinished. */
typedef struct {
    int brackets;
    bool in_prose;
    char last; /* outside comments */
} loose_ends;

static const char *words_of(const scan *self, size_t line)
{
    const char *text = line < self->lines.count ? self->lines.items[line] : "";
    return text + strspn(text, " \t");
}

static size_t indent_of(const scan *self, size_t line)
{
    size_t width = 0;
    for (const char *c = self->lines.items[line]; *c == ' ' || *c == '\t'; c++)
        width += *c == ' ' ? 1 : TAB_WIDTH - width % TAB_WIDTH;
    return width;
}

static bool is_fence(const char *words)
{
    return starts_with(words, "```") || starts_with(words, "~~~");
}

static surroundings zone_of_fence(const char *words)
{
    const char *language = words + strspn(words, "`~ {.");
    if (strncasecmp(language, "abnf", 4) == 0)
        return IN_GRAMMAR;
    bool is_plain = !*language || strcasestr(language, "bnf") || starts_with(language, "plain") ||
                    starts_with(language, "text") || starts_with(language, "txt") ||
                    starts_with(language, "none") || starts_with(language, "grammar");
    return is_plain ? IN_PROSE : IN_OTHER_CODE;
}

/* The "=" of a rule that opens on this line, or NULL. A long name may have it on the next. */
static const char *sign_of_rule(const scan *self, size_t line)
{
    const char *words = words_of(self, line), *after = words + name_size(words);
    if (after == words)
        return NULL;
    after = *after ? after + strspn(after, " \t") : words_of(self, line + 1);
    size_t colons = strspn(after, ":");
    return colons <= 2 && after[colons] == '=' && after[colons + 1] != '=' ? after : NULL;
}

static void follow(loose_ends *ends, const char *words)
{
    for (const char *c = words; *c && (ends->in_prose || *c != ';'); c++) {
        if (ends->in_prose)
            ends->in_prose = *c != '>';
        else if (*c == '"' && strchr(c + 1, '"'))
            c = strchr(c + 1, '"');
        else if (*c == '<')
            ends->in_prose = true;
        else
            ends->brackets += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
        if (*c != ' ' && *c != '\t')
            ends->last = *c;
    }
}

static bool is_unfinished(const loose_ends *ends)
{
    return ends->brackets > 0 || ends->in_prose || ends->last == '/' || ends->last == '=';
}

static bool page_breaks_between(const scan *self, size_t earlier, size_t later)
{
    const size_t *numbers = self->document->line_numbers;
    return numbers[later] - numbers[earlier] > later - earlier;
}

/* Returns the rule's last line. `sure` is the last before the first doubtful one: text after a
 * page break may as well be an indented paragraph. */
static size_t last_line_of(const scan *self, size_t first, size_t *sure)
{
    loose_ends ends = {0};
    follow(&ends, words_of(self, first));
    size_t last = *sure = first, indent = indent_of(self, first);
    for (size_t line = first + 1; line < self->lines.count; line++) {
        const char *words = words_of(self, line);
        if (!*words)
            continue;
        if (is_fence(words) || sign_of_rule(self, line))
            break;
        bool deeper = indent_of(self, line) > indent, adjoins = line == last + 1;
        bool broken = page_breaks_between(self, last, line);
        bool is_sure = (*words == '/' && words[1] != '/') || *words == ';' ||
                       (*words == '=' && line == first + 1) ||
                       (is_unfinished(&ends) && (deeper || adjoins)) ||
                       (deeper && (self->zone == IN_GRAMMAR || (adjoins && !broken)));
        bool opens_element = !self->document->rfc && strchr("[(\"%*", *words);
        if (!is_sure && !(deeper && (broken || opens_element)))
            break;
        if (is_sure && *sure == last)
            *sure = line;
        follow(&ends, words);
        last = line;
    }
    return last;
}

/* In RFC 5321, a long comment wraps onto a line with no ";". */
static bool is_wrapped_comment(const scan *self, size_t line)
{
    const char *before = words_of(self, line - 1), *words = words_of(self, line);
    return self->document->rfc && *before == ';' && *words_of(self, line + 1) == ';' &&
           isalpha((unsigned char)before[strlen(before) - 1]) &&
           !words[strspn(words, "abcdefghijklmnopqrstuvwxyz ")];
}

static void parse_lines(const scan *self, rule *read, const char *elements, size_t first,
                        size_t last)
{
    buffer text = {0};
    buffer_format(&text, "%s\n", elements);
    for (size_t line = first + 1; line <= last; line++)
        buffer_format(&text, "%s\n", is_wrapped_comment(self, line) ? "" : words_of(self, line));
    syntax_error error;
    read->body = parse_elements(read, text.data, &error);
    read->problem =
        read->body ? NULL
                   : message_at(self->set, self->document->line_numbers[first + error.lines_in],
                                "%.80s cannot be read: %s", read->name, error.message);
    buffer_free(&text);
}

static const char *section_at(scan *self, size_t line)
{
    const list *sections = &self->document->sections;
    while (self->sections_passed < sections->count &&
           ((spec_section *)sections->items[self->sections_passed])->first_line <= line)
        self->sections_passed++;
    return self->sections_passed
               ? ((spec_section *)sections->items[self->sections_passed - 1])->number
               : "0";
}

/* Moves `line` to the passage's last. */
static rule_passage *read_passage(scan *self, size_t *line, const char *sign)
{
    const char *name = words_of(self, *line);
    size_t size = name_size(name), sure, last = last_line_of(self, *line, &sure);
    rule *read = rule_new(self->set, name, size, self->document->line_numbers[*line],
                          section_at(self, *line));
    size_t first = *line + !name[size];
    read->only_adds = sign[1] == '/';
    if (*sign == ':') {
        read->problem = message_at(self->set, read->line,
                                   "%.80s cannot be read: ABNF defines a rule with =", read->name);
    } else {
        parse_lines(self, read, sign + 1 + read->only_adds, first, last);
        if (!read->body && sure < last)
            parse_lines(self, read, sign + 1 + read->only_adds, first, last = sure);
    }
    rule_passage *found = arena_allocate(&self->set->memory, sizeof *found);
    *found = (rule_passage){read, self->zone == IN_GRAMMAR, name + size != sign && *sign != ':'};
    *line = last;
    return found;
}

/* A grammar that was copied from a web page is indented with no-break spaces. To free(). */
static char *with_plain_spaces(const char *line)
{
    buffer plain = {0};
    for (const char *space; (space = strstr(line, "\xc2\xa0")); line = space + 2)
        buffer_format(&plain, "%.*s ", (int)(space - line), line);
    buffer_add_text(&plain, line);
    return buffer_take(&plain);
}

void find_rule_passages(rule_set *set, list *passages)
{
    const spec *document = set->document;
    surroundings outside = document->sections.count ? IN_PROSE : IN_GRAMMAR;
    scan self = {set, document, .lines = {0}};
    for (size_t line = 0; line < document->lines.count; line++) {
        list_add(&self.lines, with_plain_spaces(document->lines.items[line]));
        outside = is_fence(words_of(&self, line)) ? IN_PROSE : outside;
    }
    self.zone = outside;
    for (size_t line = 0; line < document->lines.count; line++) {
        const char *words = words_of(&self, line), *sign = sign_of_rule(&self, line);
        if (passages->count + set->remarks.count == MAX_PASSAGES) {
            list_add(&set->remarks,
                     message_at(set, document->line_numbers[line],
                                "the rest is not read: the limit is %d rules", MAX_PASSAGES));
            break;
        }
        if (!document->rfc && is_fence(words)) {
            self.in_fence = !self.in_fence;
            self.zone = self.in_fence ? zone_of_fence(words) : outside;
        } else if (sign && self.zone != IN_OTHER_CODE) {
            list_add(passages, read_passage(&self, &line, sign));
        } else if (self.zone == IN_GRAMMAR && *words && *words != ';') {
            list_add(&set->remarks,
                     message_at(set, document->line_numbers[line],
                                "this line is left out: a rule opens with NAME =, its further "
                                "lines are indented, and a comment opens with ;"));
        }
    }
    list_free(&self.lines, free);
}
