#include "grammar/parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 64, MAX_TERMS = 200000, MAX_CHARACTER = 0x10ffff };

typedef struct {
    const rule *home;
    const char *start, *at;
    size_t nesting;
    syntax_error *error;
} parser;

static term *read_choice(parser *self);

__attribute__((format(printf, 2, 3))) static term *refuse(parser *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->error->message, sizeof self->error->message, format, arguments);
    va_end(arguments);
    self->error->lines_in = 0;
    for (const char *c = self->start; c < self->at && c[1]; c++)
        self->error->lines_in += *c == '\n';
    return NULL;
}

static term *refuse_character(parser *self)
{
    unsigned char found = (unsigned char)*self->at;
    if (!found)
        return refuse(self, "it ends where an element should come");
    if (found == '|')
        return refuse(self, "ABNF writes / between alternatives, not |");
    if (found == '\'')
        return refuse(self, "ABNF puts text in double quotes, not single ones");
    if (found >= 0x80)
        return refuse(self, "it has a character that is not ASCII, such as a curly quote");
    return refuse(self, "%c is out of place", found);
}

static void skip_space(parser *self)
{
    while (*(self->at += strspn(self->at, " \t\n")) == ';')
        self->at += strcspn(self->at, "\n");
}

/* RFC 5234 has no underscore in names, but published RFCs do. */
size_t name_size(const char *text)
{
    size_t size = isalpha((unsigned char)*text) != 0;
    while (size && (isalnum((unsigned char)text[size]) || text[size] == '-' || text[size] == '_'))
        size++;
    return size;
}

static term *worded(parser *self, term_kind kind, const char *text, size_t size)
{
    term *made = term_new(self->home, kind);
    made->text = arena_copy(&self->home->set->memory, text, size);
    made->size = size;
    return made;
}

static term *read_quoted(parser *self, bool any_case)
{
    const char *start = ++self->at;
    size_t size = strcspn(start, "\"\n");
    if (start[size] != '"')
        return refuse(self, "a quote is not closed");
    self->at += size + 1;
    term *text = worded(self, TERM_TEXT, start, size);
    text->any_case = any_case;
    return text;
}

static term *read_prose(parser *self)
{
    const char *end = strchr(self->at, '>');
    if (!end)
        return refuse(self, "a < is not closed");
    buffer words = {0};
    for (const char *c = self->at + 1; c < end; c++) {
        if (!isspace((unsigned char)*c))
            buffer_add(&words, c, 1);
        else if (words.size && !isspace((unsigned char)c[1]) && c + 1 < end)
            buffer_add_text(&words, " ");
    }
    self->at = end + 1;
    term *prose = worded(self, TERM_PROSE, buffer_text(&words), words.size);
    buffer_free(&words);
    return prose;
}

/* False if no digit stands there. A huge number stops just short of UNBOUNDED. */
static bool read_number(parser *self, unsigned base, uint32_t *number)
{
    static const char digits[] = "0123456789abcdef";
    const char *start = self->at, *digit;
    uint64_t value = 0;
    for (; (digit = memchr(digits, tolower((unsigned char)*self->at), base)); self->at++) {
        value = value * base + (uint64_t)(digit - digits);
        value = value < UNBOUNDED ? value : UNBOUNDED - 1;
    }
    if (self->at > start)
        *number = (uint32_t)value;
    return self->at > start;
}

static term *read_range(parser *self, unsigned base)
{
    term *range = term_new(self->home, TERM_RANGE);
    bool whole = read_number(self, base, &range->least);
    range->most = range->least;
    if (whole && *self->at == '-') {
        self->at++;
        whole = read_number(self, base, &range->most);
    }
    if (!whole || isalnum((unsigned char)*self->at))
        return refuse(self, "a value is malformed; write it like %%x41, %%x41-5A or %%d13.10");
    if (range->most < range->least)
        return refuse(self, "a range runs backwards");
    if (range->most > MAX_CHARACTER)
        return refuse(self, "a value is over %%x10FFFF");
    self->home->set->has_unicode |= range->most > 0xff;
    return range;
}

/* Dotted values below 128 are the same bytes in any document, and so make one text. */
static term *read_values(parser *self, unsigned base)
{
    term *first = read_range(self, base), *last = first;
    while (last && *self->at == '.') {
        self->at++;
        last = last->next = read_range(self, base);
    }
    if (!last || last == first)
        return last;
    buffer ascii = {0};
    const term *value = first;
    for (; value && value->least == value->most && value->most < 0x80; value = value->next)
        add_range_value(&ascii, value, value->least);
    term *joined = value ? term_new(self->home, TERM_SEQUENCE)
                         : worded(self, TERM_TEXT, ascii.data, ascii.size);
    joined->first = value ? first : NULL;
    buffer_free(&ascii);
    return joined;
}

static term *read_after_percent(parser *self)
{
    int letter = tolower((unsigned char)self->at[1]);
    bool is_text = (letter == 's' || letter == 'i') && self->at[2] == '"';
    if (!is_text && letter != 'x' && letter != 'd' && letter != 'b')
        return refuse(self, "%% must be followed by x, d, b, s\" or i\"");
    self->at += 2;
    if (is_text)
        return read_quoted(self, letter == 'i');
    return read_values(self, letter == 'x' ? 16 : letter == 'd' ? 10 : 2);
}

static term *repeated(parser *self, term_kind kind, term *element, uint32_t least, uint32_t most)
{
    if (!element)
        return NULL;
    if (!most)
        return worded(self, TERM_TEXT, "", 0);
    term *repeat = term_new(self->home, kind);
    repeat->first = element;
    repeat->least = least;
    repeat->most = most;
    return repeat;
}

static term *read_group(parser *self, char closer)
{
    const char *opener = self->at++;
    if (++self->nesting > MAX_NESTING)
        return refuse(self, "brackets nest deeper than the limit of %d", MAX_NESTING);
    term *inner = read_choice(self);
    self->nesting--;
    if (inner && !*self->at) {
        self->at = opener;
        return refuse(self, "a %c is not closed", *opener);
    }
    if (inner && *self->at != closer)
        return refuse_character(self);
    self->at += inner != NULL;
    return inner;
}

static term *read_element(parser *self)
{
    if (self->home->set->term_count > MAX_TERMS)
        return refuse(self, "the document has more than the limit of %d elements", MAX_TERMS);
    size_t size = name_size(self->at);
    self->at += size;
    if (size)
        return worded(self, TERM_NAME, self->at - size, size);
    switch (*self->at) {
    case '"':
        return read_quoted(self, true);
    case '<':
        return read_prose(self);
    case '%':
        return read_after_percent(self);
    case '(':
        return read_group(self, ')');
    case '[':
        return repeated(self, TERM_REPEAT, read_group(self, ']'), 0, 1);
    default:
        return refuse_character(self);
    }
}

static term *read_repetition(parser *self)
{
    uint32_t least = 0, most = UNBOUNDED;
    bool counted = read_number(self, 10, &least);
    char sign = *self->at;
    if (sign != '*' && sign != '#') {
        if (counted && (!sign || isspace((unsigned char)sign)))
            return refuse(self, "a count must stand right before its element, as in 2DIGIT");
        term *element = read_element(self);
        return counted && least != 1 ? repeated(self, TERM_REPEAT, element, least, least) : element;
    }
    self->at++;
    read_number(self, 10, &most);
    if (most < least)
        return refuse(self, "a repeat's most is less than its least");
    skip_space(self);
    return repeated(self, sign == '#' ? TERM_LIST : TERM_REPEAT, read_element(self), least, most);
}

static term *grouped(parser *self, term_kind kind, term *first, const term *last)
{
    if (!last || last == first)
        return last ? first : NULL;
    term *group = term_new(self->home, kind);
    group->first = first;
    return group;
}

static term *read_sequence(parser *self)
{
    skip_space(self);
    term *first = read_repetition(self), *last = first;
    while (last && (skip_space(self), !strchr("/)]", *self->at)))
        last = last->next = read_repetition(self);
    return grouped(self, TERM_SEQUENCE, first, last);
}

static term *read_choice(parser *self)
{
    term *first = read_sequence(self), *last = first;
    while (last && *self->at == '/') {
        self->at++;
        last = last->next = read_sequence(self);
    }
    return grouped(self, TERM_CHOICE, first, last);
}

term *parse_elements(const rule *home, const char *text, syntax_error *error)
{
    parser self = {.home = home, .start = text, .at = text, .error = error};
    term *body = read_choice(&self);
    return body && *self.at ? refuse_character(&self) : body;
}
