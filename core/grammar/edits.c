#include "base/digest.h"
#include "base/text.h"
#include "grammar/sample.h"
#include "grammar/walk.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A long run has more digits than a 64-bit number. */
enum { MAX_STRINGS = 20000, MAX_TERM_SHOWN = 48, LONG_RUN = 24, LAST_CHARACTER = 0x10ffff };

/* Which side an edit is meant to land on. The matcher has the last word. */
typedef enum { INSIDE, OUTSIDE, EITHER } aim;

typedef struct {
    char text[MAX_TERM_SHOWN + sizeof "..."];
} shown_term;

static shown_term shown(walk *self, const term *part)
{
    buffer written = {0}, safe = {0};
    add_term(&written, part);
    self->work -= (int64_t)written.size;
    for (size_t i = 0; i < written.size && i <= MAX_TERM_SHOWN; i++)
        buffer_add(&safe, isprint((unsigned char)written.data[i]) ? &written.data[i] : "?", 1);
    shown_term result;
    snprintf(result.text, sizeof result.text, "%.*s%s", MAX_TERM_SHOWN, safe.data,
             written.size > MAX_TERM_SHOWN ? "..." : "");
    buffer_free(&written);
    buffer_free(&safe);
    return result;
}

void add_replaced(buffer *out, spot at, const char *bytes, size_t size)
{
    buffer_add(out, buffer_text(at.text), at.start);
    buffer_add(out, bytes, size);
    buffer_add(out, spot_text(at) + at.size, at.text->size - at.start - at.size);
}

static bool is_new(walk *self, const buffer *text)
{
    digest_text key = digest_hex(digest_of(buffer_text(text), text->size), 32);
    bool is_first = !json_object_get(self->seen, key.text);
    json_object_set_new(self->seen, key.text, json_true());
    return is_first;
}

__attribute__((format(printf, 6, 7))) static void
offer(walk *self, spot at, const char *bytes, size_t size, aim meant, const char *format, ...)
{
    if (json_object_size(self->seen) >= MAX_STRINGS)
        self->work = 0;
    if (self->work <= 0)
        return;
    boundary_string made = {.side = LABEL_UNKNOWN, .source = at.source};
    add_replaced(&made.text, at, bytes, size);
    self->work -= (int64_t)made.text.size;
    if (is_new(self, &made.text))
        made.side = label_of(self->whole->body, made.text.data, made.text.size, &self->work);
    self->cut_short |= made.side == LABEL_TOO_COSTLY;
    if (made.side > LABEL_INVALID) {
        buffer_free(&made.text);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    char *what = format_arguments(format, arguments);
    va_end(arguments);
    bool missed = meant == OUTSIDE && made.side != LABEL_INVALID;
    made.why = format_text("%s%s", what, missed ? ", which fits in another way" : "");
    free(what);
    boundary_string *kept = allocate(sizeof *kept);
    *kept = made;
    list_add(self->strings, kept);
}

static spot just_before(spot at)
{
    at.size = 0;
    return at;
}

static spot just_after(spot at)
{
    at.start += at.size;
    return just_before(at);
}

void edit_whole(walk *self, spot at, const char *what_it_is)
{
    offer(self, at, spot_text(at), at.size, INSIDE, "%s of %s", what_it_is, at.source->name);
}

void edit_surroundings(walk *self, spot at)
{
    const char *name = at.source->name;
    offer(self, at, "", 0, EITHER, "nothing for %s", name);
    offer(self, just_before(at), " ", 1, EITHER, "a space before %s", name);
    offer(self, just_after(at), " ", 1, EITHER, "a space after %s", name);
    offer(self, just_after(at), "x", 1, EITHER, "a letter after %s", name);
}

/* NULL for a byte that is on no boundary. Of those far outside, three often slip through. */
static const char *place_of_byte(const byte_class *bytes, size_t count, unsigned value)
{
    bool above = value > 0 && bytes->members[value - 1];
    bool below = value < 255 && bytes->members[value + 1];
    if (bytes->members[value])
        return !bytes->ends[value] ? NULL : above || below ? "at an end of a range of" : "as";
    if (above || below)
        return count > 2 ? "just outside a range of" : above ? "just above" : "just below";
    return count > 2 && (value == 0 || value == ' ' || value == 0x80) ? "in place of" : NULL;
}

void edit_byte(walk *self, const term *part, spot at)
{
    shown_term name = shown(self, part);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(part->bytes->members); i++)
        count += part->bytes->members[i];
    self->work -= (int64_t)sizeof *part->bytes;
    for (int inside = 1; inside >= 0; inside--) {
        for (unsigned value = 0; value < 256; value++) {
            const char *place = place_of_byte(part->bytes, count, value);
            if (place && part->bytes->members[value] == inside)
                offer(self, at, &(char){(char)value}, 1, inside ? INSIDE : OUTSIDE,
                      "byte 0x%02x %s %s in %s", value, place, name.text, at.source->name);
        }
    }
}

void edit_character(walk *self, const term *range, spot at)
{
    static const char *const places[] = {"at the start of", "at the end of", "just below",
                                         "just above"};
    const uint32_t values[] = {range->least, range->most, range->least - 1, range->most + 1};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (values[i] > LAST_CHARACTER)
            continue;
        buffer character = {0};
        add_range_value(&character, range, values[i]);
        offer(self, at, character.data, character.size, i < 2 ? INSIDE : OUTSIDE,
              "U+%04X %s %s in %s", values[i], places[i], shown(self, range).text, at.source->name);
        buffer_free(&character);
    }
}

void edit_text(walk *self, const term *text, spot at)
{
    if (!at.size)
        return;
    shown_term name = shown(self, text);
    const char *in = at.source->name, *last = spot_text(at) + at.size - 1;
    buffer changed = {0};
    buffer_add(&changed, spot_text(at), at.size);
    for (size_t i = 0; i < changed.size; i++)
        if (isalpha((unsigned char)changed.data[i]))
            changed.data[i] ^= 0x20;
    offer(self, at, changed.data, changed.size, text->any_case ? INSIDE : OUTSIDE,
          "the other letter case for %s in %s", name.text, in);
    buffer_free(&changed);
    offer(self, at, spot_text(at), at.size - 1, OUTSIDE, "%s cut short in %s", name.text, in);
    offer(self, just_after(at), last, 1, OUTSIDE, "a byte too many after %s in %s", name.text, in);
    spot end = {at.text, at.start + at.size - 1, 1, at.source};
    offer(self, end, &(char){(char)(*last + 1)}, 1, OUTSIDE, "another last byte for %s in %s",
          name.text, in);
}

void edit_part_of_sequence(walk *self, const term *part, spot at, bool is_first)
{
    if (!at.size)
        return;
    shown_term name = shown(self, part);
    const char *in = at.source->name;
    if (part->shortest)
        offer(self, at, "", 0, OUTSIDE, "no %s in %s", name.text, in);
    if (part->bytes || part->kind == TERM_TEXT)
        offer(self, just_after(at), spot_text(at), at.size, OUTSIDE, "%s twice in %s", name.text,
              in);
    if (!is_first)
        offer(self, just_before(at), " ", 1, EITHER, "a space before %s in %s", name.text, in);
}

void edit_alternative(walk *self, const term *alternative, spot at)
{
    offer(self, at, spot_text(at), at.size, INSIDE, "the alternative %s of %s",
          shown(self, alternative).text, at.source->name);
}

/* A run of bytes is cut or padded at its front, which leaves a number's value as near as can be. */
static bool add_run(buffer *out, const term *repeat, spot at, const buffer *element, uint64_t count)
{
    size_t kept = 0;
    if (repeat->kind == TERM_REPEAT && repeat->first->bytes)
        kept = at.size < count ? at.size : (size_t)count;
    buffer padding = {0};
    buffer_add(&padding, kept ? spot_text(at) : buffer_text(element), kept ? 1 : element->size);
    bool fits = add_copies(out, repeat, &padding, count - kept);
    buffer_add(out, spot_text(at) + at.size - kept, kept);
    buffer_free(&padding);
    return fits;
}

static const char *place_of_count(const term *repeat, uint64_t count)
{
    if (count < repeat->least || count > repeat->most)
        return count < repeat->least ? ", one too few" : ", one too many";
    if (repeat->least == repeat->most)
        return "";
    return count == repeat->least ? ", the fewest" : count == repeat->most ? ", the most" : "";
}

static void edit_count(walk *self, const term *repeat, spot at, const buffer *element,
                       uint64_t count)
{
    buffer run = {0};
    bool is_option = repeat->kind == TERM_REPEAT && !repeat->least && repeat->most == 1;
    aim meant = count < repeat->least || count > repeat->most ? OUTSIDE : INSIDE;
    shown_term name = shown(self, repeat->first);
    const char *in = at.source->name;
    if (!add_run(&run, repeat, at, element, count))
        self->too_long = at.source;
    else if (is_option)
        offer(self, at, buffer_text(&run), run.size, meant, "%s optional %s%s in %s",
              count ? "the" : "no", name.text, count > 1 ? " twice" : "", in);
    else
        offer(self, at, buffer_text(&run), run.size, meant, "%llu of %s in %s%s",
              (unsigned long long)count, name.text, in, place_of_count(repeat, count));
    self->work -= (int64_t)run.size;
    buffer_free(&run);
}

static void edit_commas(walk *self, const term *items, spot at, const buffer *element)
{
    static const struct {
        const char *before, *between, *after, *what;
    } forms[] = {
        {"", " \t, \t", "", "white space around a comma"},
        {"", ",,", "", "an empty element between two others"},
        {",", NULL, "", "an empty first element"},
        {"", NULL, ",", "an empty last element"},
        {"", " ", "", "a space in place of a comma"},
        {"", ";", "", "a semicolon in place of a comma"},
    };
    shown_term name = shown(self, items);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        buffer made = {0};
        uint32_t extra = forms[i].between != NULL;
        buffer_add_text(&made, forms[i].before);
        if (extra) {
            buffer_add(&made, buffer_text(element), element->size);
            buffer_add_text(&made, forms[i].between);
        }
        if (add_copies(&made, items, element, items->least > extra ? items->least - extra : 1)) {
            buffer_add_text(&made, forms[i].after);
            offer(self, at, made.data, made.size, EITHER, "%s in the list %s of %s", forms[i].what,
                  name.text, at.source->name);
        }
        buffer_free(&made);
    }
    offer(self, at, ",", 1, EITHER, "only a comma for %s in %s", name.text, at.source->name);
}

void edit_counts(walk *self, const term *repeat, spot at, const buffer *element)
{
    uint64_t least = repeat->least, most = repeat->most;
    edit_count(self, repeat, at, element, least);
    if (least)
        edit_count(self, repeat, at, element, least - 1);
    edit_count(self, repeat, at, element, most == UNBOUNDED ? least + 1 : most);
    if (most != UNBOUNDED)
        edit_count(self, repeat, at, element, most + 1);
    else if (!least)
        edit_count(self, repeat, at, element, 2);
    if (most > LONG_RUN && least < LONG_RUN && repeat->first->bytes)
        edit_count(self, repeat, at, element, LONG_RUN);
    if (repeat->kind == TERM_LIST)
        edit_commas(self, repeat, at, element);
}
