#include "explore/marks.h"

#include "base/memory.h"
#include "base/text.h"
#include "case/retouch.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONG_SIZE = 48, SKETCHED_TOKENS = 4, HEADER_OCTETS = 16 };

typedef struct {
    json_t *marks;
    const json_t *vocabulary;
    const edit *found;
    json_t *lines;
    /* Of the hunk in hand. */
    bool is_broad, fills_blank;
    char signs[UCHAR_MAX + 1];
} marking;

/* Where in a line a change is: "Host: a" has the fields 0 and 1, and "GET /a HTTP/1.1" 0 to 2. */
typedef struct {
    char name[LONGEST_WORD], separator[2];
    size_t field;
} position;

static position position_in(const marking *self, view line, size_t offset)
{
    if (self->fills_blank)
        return (position){.name = "blank"};
    position at = {0};
    size_t first = 0;
    while (first < line.size && line.data[first] != ' ' && line.data[first] != ':')
        first++;
    bool is_row = self->found->is_lines || !self->found->at->key ||
                  memchr(buffer_text(&self->found->before), ' ', self->found->before.size);
    if (is_row)
        lower_word(at.name, line);
    if (!json_object_get(self->vocabulary, at.name))
        at.name[0] = '\0';
    if (!is_row || first == line.size)
        return at;
    at.separator[0] = line.data[first];
    at.field = offset > first;
    at.field += at.field && at.separator[0] == ' ' &&
                memchr(line.data + first + 1, ' ', offset - first - 1) != NULL;
    return at;
}

typedef enum { PLAIN, WHICHEVER_NAME, ODD } mark_sort;

static void add_mark(const marking *self, const position *at, const char *trigger, mark_sort sort)
{
    bool odd = sort == ODD;
    const edit *found = self->found;
    const char *path = found->is_lines && !*found->owner ? "" : found->path;
    bool named = sort == PLAIN && (*at->name || !found->is_lines);
    char *field = *at->separator ? format_text(" field %zu by '%s'", at->field, at->separator)
                                 : copy_text("");
    char *subject = format_text("%s%s %s%s", path, found->owner, at->name, field);
    char *mark = format_text("%s%s %s%s: %s", path, found->owner, sort == PLAIN ? at->name : "",
                             field, trigger);
    json_object_set_new(self->marks, mark + strspn(mark, " :"),
                        json_pack("{ss ss ss ss sb sb sb sO}", "subject", subject, "name", at->name,
                                  "trigger", trigger, "signs", self->signs, "odd", odd, "named",
                                  named, "broad", self->is_broad, "lines", self->lines));
    free(mark);
    free(subject);
    free(field);
}

static const char *odd_kind(char byte)
{
    static const char bytes[] = "\0\t\r\n\v\f\x7f";
    static const char *const kinds[] = {"NUL", "tab", "CR", "LF", "VT or FF", "VT or FF", "DEL"};
    const char *known = memchr(bytes, byte, COUNT_OF(kinds));
    return known                       ? kinds[known - bytes]
           : (unsigned char)byte < ' ' ? "control byte"
           : byte & 0x80               ? "high byte"
                                       : NULL;
}

/* Its first tokens: known words and signs as they are, and the rest by their kind. */
static void add_sketch(buffer *out, const marking *self, view text)
{
    if (text.size >= LONG_SIZE) {
        buffer_add_text(out, "long");
        return;
    }
    for (size_t at = 0, count = 0, size; at < text.size && count < SKETCHED_TOKENS; at += size) {
        view rest = {text.data + at, text.size - at};
        char word[LONGEST_WORD];
        lower_word(word, rest);
        size = word_size(rest);
        if (size) {
            buffer_add_text(out, json_object_get(self->vocabulary, word) ? word : "a");
        } else if (isdigit((unsigned char)*rest.data)) {
            while (size < rest.size && isdigit((unsigned char)rest.data[size]))
                size++;
            buffer_add_text(out, size < MANY_DIGITS ? "1" : "111");
        } else {
            buffer_add_text(out, odd_kind(*rest.data) ? "" : (char[]){*rest.data, 0});
            size = 1;
        }
        count++;
    }
}

/* The mark is of what happens to the name, whichever it is. */
static position unnamed_if_first(position at)
{
    if (!at.field && *at.separator)
        at.name[0] = '\0';
    return at;
}

static bool mark_odd_bytes(const marking *self, view line, view part, const char *prefix)
{
    bool any = false;
    for (const char *byte = part.data; byte < part.data + part.size; byte++) {
        if (!odd_kind(*byte) || (byte > part.data && *byte == byte[-1]))
            continue;
        position at = unnamed_if_first(position_in(self, line, (size_t)(byte - line.data)));
        char *trigger = format_text("%s%s", prefix, odd_kind(*byte));
        add_mark(self, &at, trigger, ODD);
        free(trigger);
        any = true;
    }
    return any;
}

static void mark_line(const marking *self, view line, bool is_gained)
{
    view content = {line.data, line.size - (line.data[line.size - 1] == '\n')};
    content.size -= content.size && content.data[content.size - 1] == '\r';
    if (is_gained && mark_odd_bytes(self, line, content, ""))
        return;
    position at = position_in(self, line, content.size);
    at.field = at.field > 0;
    if (is_gained && has_namesake(self->found, content)) {
        add_mark(self, &at, "repeats", WHICHEVER_NAME);
        return;
    }
    buffer trigger = {0};
    buffer_format(&trigger, "%s %s", is_gained ? "gains" : "loses",
                  content.size ? at.name : "blank");
    size_t skipped = *at.name ? strlen(at.name) : 0;
    while (*at.name && skipped < content.size && strchr(": ", content.data[skipped]))
        skipped++;
    buffer_add_text(&trigger, " ");
    if (is_gained)
        add_sketch(&trigger, self, (view){content.data + skipped, content.size - skipped});
    add_mark(self, &at, trigger.data, PLAIN);
    buffer_free(&trigger);
}

static bool is_digits(view text)
{
    size_t size = 0;
    while (size < text.size && isdigit((unsigned char)text.data[size]))
        size++;
    return size == text.size && size < MANY_DIGITS;
}

/* Letters that no plainer one could stand for matter as the word that they make. */
static void add_word_around(buffer *out, view line, view part)
{
    size_t start = (size_t)(part.data - line.data);
    while (start && isalpha((unsigned char)line.data[start - 1]))
        start--;
    char word[LONGEST_WORD];
    lower_word(word, (view){line.data + start, line.size - start});
    buffer_format(out, "the word %s", word);
}

/* A line that loses its known name is a lost line, and one that gets such a name is a new one. */
static bool mark_renaming(const marking *self, view old_line, view line, size_t offset)
{
    position was = position_in(self, old_line, offset < old_line.size ? offset : 0),
             is = position_in(self, line, offset);
    bool is_renamed = *is.separator == ':' && !is.field && word_size(line) < LONGEST_WORD &&
                      line.data[word_size(line)] == ':' && strcmp(was.name, is.name) != 0;
    if (is_renamed && *was.name)
        mark_line(self, old_line, false);
    if (is_renamed && *is.name)
        mark_line(self, line, true);
    return is_renamed;
}

/* `line` is the one that holds `new`. */
static void mark_within_line(const marking *self, view line, view old, view new)
{
    size_t offset = (size_t)(new.data - line.data);
    if (mark_odd_bytes(self, line, new, ""))
        return;
    position at = unnamed_if_first(position_in(self, line, offset));
    buffer trigger = {0};
    bool opens_number = !offset || !isxdigit((unsigned char)new.data[-1]);
    bool loses_odd = !new.size &&odd_kind(*old.data);
    if (loses_odd) {
        buffer_format(&trigger, "loses %s", odd_kind(*old.data));
    } else if (old.size == new.size && strncasecmp(old.data, new.data, old.size) == 0) {
        buffer_add_text(&trigger, "letter case");
    } else if (!old.size && opens_number &&
               strspn(new.data, "0") >= new.size &&isxdigit((unsigned char)new.data[new.size])) {
        buffer_add_text(&trigger, "leading zero");
    } else if (is_digits(new) && (new.size || is_digits(old))) {
        buffer_add_text(&trigger, "1");
    } else if (new.size &&new.size < LONGEST_WORD && word_size(new) == new.size &&
               !self->is_broad) {
        add_word_around(&trigger, line, new);
    } else {
        buffer_add_text(&trigger, new.size ? "" : "loses ");
        add_sketch(&trigger, self, new.size ? new : old);
    }
    add_mark(self, &at, buffer_text(&trigger), loses_odd ? ODD : PLAIN);
    buffer_free(&trigger);
}

static void mark_hunk(const marking *self, hunk part)
{
    const buffer *before = &self->found->before, *after = &self->found->after;
    view old = {buffer_text(before) + part.from, part.removed};
    size_t lost = 0, at = part.to, end = part.to + part.added;
    for (size_t from = part.from; from < part.from + part.removed && lost < MOST_LINES_MARKED;) {
        view line = line_around(before, from);
        size_t start = (size_t)(line.data - before->data);
        if (start >= part.from && start + line.size <= part.from + part.removed &&
            is_whole_lines(before, start, line.size) && ++lost)
            mark_line(self, line, false);
        from = start + line.size;
    }
    for (size_t count = 0; at < end ? count < MOST_LINES_MARKED : !count && !lost; count++) {
        view line = line_around(after, at);
        size_t start = (size_t)(line.data - buffer_text(after)), past = start + line.size;
        if (start == at && past <= end && is_whole_lines(after, start, line.size))
            mark_line(self, line, true);
        else if (count || !mark_renaming(self, line_around(before, part.from), line, at - start))
            mark_within_line(self, line, old,
                             (view){buffer_text(after) + at, (past < end ? past : end) - at});
        at = past;
    }
}

/* Bytes that are no text have no lines or words, but their first ones are likely to be fields. */
static void mark_octets(const marking *self, hunk part)
{
    char *trigger = part.added != part.removed
                        ? copy_text(part.added > part.removed ? "longer" : "shorter")
                    : part.to < HEADER_OCTETS ? format_text("octet %zu", part.to)
                                              : copy_text("a later octet");
    add_mark(self, &(position){0}, trigger, PLAIN);
    free(trigger);
}

static void mark_value(const marking *self)
{
    const place *at = self->found->at;
    json_t *value = at->after ? at->after : at->before;
    buffer trigger = {0};
    buffer_add_text(&trigger, !at->after ? "loses" : at->before || at->key ? "is" : "gains");
    add_sort(&trigger, at->schema, value, NULL);
    if (at->after && (json_is_boolean(value) || json_object_get(at->schema, "enum"))) {
        buffer_add_text(&trigger, " ");
        json_add_plain(&trigger, value);
    }
    add_mark(self, &(position){0}, trigger.data, PLAIN);
    buffer_free(&trigger);
}

/* The added bytes that are neither letters nor digits, each once. The first letter of its kind
 * stands for an odd one. What a whole new line would have anyway does not count. */
static void list_signs(char *signs, const buffer *text, hunk part)
{
    bool gains_line = !part.removed && is_whole_lines(text, part.to, part.added);
    const char *added = buffer_text(text) + part.to,
               *colon = gains_line ? memchr(added, ':', part.added) : NULL;
    for (const char *at = added; at < added + part.added; at++) {
        char sign = *text_or(odd_kind(*at), at);
        bool is_usual = (colon && (at == colon || (at < colon && *at == '-') ||
                                   (at == colon + 1 && *at == ' '))) ||
                        (gains_line && (*at == '\r' || *at == '\n'));
        if (!isalnum((unsigned char)*at) && !is_usual && !strchr(signs, sign))
            signs[strlen(signs)] = sign;
    }
}

static void mark_edit(void *context, const edit *found)
{
    marking *self = context;
    self->found = found;
    self->lines = unusual_lines(self->vocabulary, &found->after);
    hunk hunks[MAX_HUNKS];
    size_t count = hunks_between(&found->before, &found->after, hunks);
    for (size_t i = 0; i < count; i++) {
        self->is_broad = !is_binary(found) &&
                         stands_for_many(buffer_text(&found->after) + hunks[i].to, hunks[i].added);
        view old = line_around(&found->before, hunks[i].from);
        self->fills_blank = found->is_lines && !hunks[i].removed && old.size &&
                            strspn(old.data, "\r\n") >= old.size &&
                            !memchr(buffer_text(&found->after) + hunks[i].to, '\n', hunks[i].added);
        if (!is_binary(found))
            list_signs(self->signs, &found->after, hunks[i]);
        (is_binary(found) ? mark_octets : mark_hunk)(self, hunks[i]);
        memset(self->signs, 0, sizeof self->signs);
        self->is_broad = self->fills_blank = false;
    }
    if (!count)
        mark_value(self);
    json_decref(self->lines);
}

json_t *marks_of(const place *change, const json_t *vocabulary)
{
    marking self = {json_object(), vocabulary, .found = NULL};
    each_edit(change, mark_edit, &self);
    return self.marks;
}

char *marks_text(const json_t *marks)
{
    list sorted = {0};
    const char *mark;
    json_t *about;
    json_object_foreach ((json_t *)marks, mark, about)
        list_add(&sorted, mark);
    list_sort_texts(&sorted);
    buffer text = {0};
    for (size_t i = 0; i < sorted.count; i++)
        buffer_format(&text, "%s%s", i ? "; " : "", (char *)sorted.items[i]);
    list_free(&sorted, NULL);
    return buffer_take(&text);
}
