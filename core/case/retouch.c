#include "case/retouch.h"

#include "base/memory.h"
#include "base/text.h"
#include "case/hunks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SINGLE_BYTES = 24, MOST_UNDOINGS = 48, FINEST_SHARE = 16, FEW_BYTES = 4 };

/* Plainest first. Where a flaw takes any of many bytes, all its cases end at the same one. */
static const char plain_bytes[] = "x0\x01 \x80(\t\v\x1f\0\x7f!\"#$%&')*+,-./:;<=>?@[\\]^_`{|}~";
enum { PLAIN_BYTES = sizeof plain_bytes - 1, PLAINEST = 3, PLAINEST_SIGN = 6, PLAIN_KINDS = 11 };

/* Puts other bytes in place of some of a text. */
struct retouch {
    const json_t *node;
    size_t start, end;
    size_t size;
    char bytes[];
};

typedef struct listing {
    list *options;
    void (*list_in_hunk)(const struct listing *text, hunk part, bool is_new);
    bool is_one_edit;
    const json_t *node;
    const char *before, *after;
    bool is_text;
} listing;

static size_t rank_of(char byte)
{
    const char *known = memchr(plain_bytes, byte, PLAIN_BYTES);
    return known ? (size_t)(known - plain_bytes) : PLAIN_BYTES;
}

static void add_option(const listing *text, size_t start, size_t end, const char *bytes,
                       size_t size)
{
    retouch *added = allocate(sizeof *added + size);
    *added = (retouch){text->node, start, end, size};
    memcpy(added->bytes, bytes, size);
    list_add(text->options, added);
}

static void list_stand_ins(const listing *text, size_t at, size_t most)
{
    size_t rank = rank_of(text->after[at]);
    /* One sign may stand for another; for other bytes, the kinds are enough. */
    if (!ispunct((unsigned char)text->after[at]) && rank > PLAIN_KINDS)
        rank = PLAIN_KINDS;
    for (size_t i = 0; i < rank && i < most; i++)
        add_option(text, at, at + 1, plain_bytes + i, 1);
}

/* A sign between other new bytes is more likely to be syntax than to be the odd one. */
static void list_stand_ins_among_others(const listing *text, size_t at)
{
    unsigned char byte = (unsigned char)text->after[at];
    list_stand_ins(text, at, byte == ' ' ? PLAINEST : isprint(byte) ? PLAINEST_SIGN : PLAIN_BYTES);
}

/* Halves, quarters and so on from either end; and of a short one, each byte. */
static void list_cuts(const listing *text, size_t start, size_t size)
{
    size_t end = start + size;
    for (size_t part = size / 2; part > 1 && part * FINEST_SHARE >= size; part /= 2) {
        add_option(text, start, start + part, "", 0);
        add_option(text, end - part, end, "", 0);
        add_option(text, start + size / 2, start + size / 2 + part, "", 0);
    }
    for (size_t kept = 2; kept < size / 2; kept *= 2)
        add_option(text, start + kept, end, "", 0);
    for (size_t at = start; size > 1 && size <= MOST_SINGLE_BYTES && at < end; at++)
        if (at == start || text->after[at] != text->after[at - 1])
            add_option(text, at, at + 1, "", 0);
}

/* New lines keep their words whole, so that they still read as what they are. */
static void list_in_new_lines(const listing *text, size_t start, size_t end)
{
    for (size_t at = start, past, count = 0; at < end && count < MOST_SINGLE_BYTES; at = past) {
        bool is_word = isalnum((unsigned char)text->after[at]);
        for (past = at + 1; past < end && (is_word ? isalnum((unsigned char)text->after[past])
                                                   : text->after[past] == text->after[at]);)
            past++;
        bool ends_line =
            text->after[at] == '\n' || (text->after[at] == '\r' && text->after[past] == '\n');
        if (ends_line ||
            (text->after[at] == ' ' && past == at + 1 && at > start && text->after[at - 1] == ':'))
            continue;
        count++;
        add_option(text, at, past, "", 0);
        if (past - at > MOST_SINGLE_BYTES)
            list_cuts(text, at, past - at);
        if (!is_word && text->after[at] != ':')
            list_stand_ins_among_others(text, at);
    }
}

static void list_restoring(const listing *text, hunk part, bool is_new)
{
    if (!is_new)
        add_option(text, part.to, part.to + part.added, text->before + part.from, part.removed);
}

static void list_in_hunk(const listing *text, hunk part, bool is_new)
{
    const char *old = text->before + part.from, *new = text->after + part.to;
    size_t end = part.to + part.added;
    if (text->is_text && !part.removed &&
        (is_new || (part.added > 2 && new[part.added - 1] == '\n'))) {
        list_in_new_lines(text, part.to, end);
        return;
    }
    if (part.removed && part.added) {
        add_option(text, part.to, end, "", 0);
        add_option(text, part.to, part.to, old, part.removed);
        add_option(text, end, end, old, part.removed);
    }
    for (size_t size = 1; size < part.removed; size *= 2) {
        add_option(text, part.to, part.to, old, part.removed - size);
        add_option(text, end, end, old + size, part.removed - size);
        add_option(text, part.to, part.to, old, size);
        add_option(text, end, end, old + part.removed - size, size);
    }
    if (part.removed && part.added > 1) {
        add_option(text, part.to, end - 1, old, part.removed);
        add_option(text, part.to + 1, end, old, part.removed);
    }
    list_cuts(text, part.to, part.added);
    for (size_t i = 0; part.added > 1 && i < part.added && i < MOST_SINGLE_BYTES; i++)
        if (!memchr(new, new[i], i))
            add_option(text, part.to, end, new + i, 1);
    if (part.added > 1)
        add_option(text, part.to, end, plain_bytes, 1);
    if (part.added == 1)
        list_stand_ins(text, part.to, PLAIN_BYTES);
    for (size_t at = part.to; part.added > 1 && part.added <= FEW_BYTES && at < end; at++)
        if (text->is_text && !isalnum((unsigned char)text->after[at]))
            list_stand_ins_among_others(text, at);
}

static bool is_in_word(const char *text, size_t at)
{
    bool follows = at && isalpha((unsigned char)text[at - 1]),
         leads = isalpha((unsigned char)text[at + 1]);
    return isalpha((unsigned char)text[at]) ? follows || leads
                                            : text[at] == '-' && follows && leads;
}

/* A word without one of its letters is just another word, which would explain nothing. So would any
 * sign, where the whole change is one line. */
static void list_undoing_in_hunk(const listing *text, hunk part, bool is_new)
{
    size_t end = part.to + part.added, count = 0;
    list_restoring(text, part, is_new);
    for (size_t at = part.to, line = at; text->is_text && at < end && count < MOST_UNDOINGS; at++) {
        char byte = text->after[at];
        bool ends_line = byte == '\n' || (byte == '\r' && text->after[at + 1] == '\n');
        bool is_new_byte = at == part.to || byte != text->after[at - 1];
        if (byte == '\n')
            add_option(text, line, at + 1, "", 0);
        else if (!ends_line && is_new_byte && !is_in_word(text->after, at) && byte != ':' &&
                 (!text->is_one_edit || !isprint((unsigned char)byte)))
            add_option(text, at, at + 1, "", 0);
        else
            continue;
        line = byte == '\n' ? at + 1 : line;
        count++;
    }
}

static void list_in_value(listing text, const json_t *schema, json_t *before, json_t *after)
{
    const json_t *own = schema_that_fits(schema, after);
    buffer old = {0}, new = {0};
    if (!after || json_equal(before, after) || json_object_get(own, "enum"))
        return;
    if (typed_bytes(own, after, &new)) {
        bool is_new = !typed_bytes(schema_that_fits(schema, before), before, &old);
        text.node = after;
        text.before = buffer_text(&old);
        text.after = buffer_text(&new);
        text.is_text = is_text(&new);
        hunk hunks[MAX_HUNKS];
        for (size_t i = 0, count = hunks_between(&old, &new, hunks); i < count; i++)
            text.list_in_hunk(&text, hunks[i], is_new);
    } else {
        const char *key;
        json_t *inner;
        json_object_foreach (after, key, inner)
            list_in_value(text, member_schema(own, key), json_object_get(before, key), inner);
        for (size_t i = 0; i < json_array_size(after); i++)
            list_in_value(text, element_schema(own, i), json_array_get(before, i),
                          json_array_get(after, i));
    }
    buffer_free(&old);
    buffer_free(&new);
}

static void list_in_place(listing text, const place *change)
{
    if (change->edits && (change->form == FORM_VALUE || change->form == FORM_LINES))
        list_in_value(text, change->schema,
                      change->before || !change->key ? change->before
                                                     : json_object_get(change->schema, "default"),
                      change->after);
    for (size_t i = 0; change->edits && change->form != FORM_LINES && i < change->parts.count; i++)
        list_in_place(text, change->parts.items[i]);
}

void retouches_list(const place *change, list *options)
{
    list_in_place((listing){options, list_in_hunk, .node = NULL}, change);
}

void retouches_list_restoring(const place *change, list *options)
{
    list_in_place((listing){options, list_restoring, .node = NULL}, change);
}

void retouches_list_undoing(const place *change, list *options)
{
    list_in_place((listing){options, list_undoing_in_hunk, .is_one_edit = change->edits == 1},
                  change);
}

json_t *retouch_apply(const json_t *schema, json_t *input, const retouch *option)
{
    schema = schema_that_fits(schema, input);
    if (input == option->node) {
        buffer old = {0}, new = {0};
        typed_bytes(schema, input, &old);
        buffer_add(&new, buffer_text(&old), option->start);
        buffer_add(&new, option->bytes, option->size);
        buffer_add(&new, buffer_text(&old) + option->end, old.size - option->end);
        json_t *made = typed_from_bytes(schema, new.data, new.size);
        buffer_free(&old);
        buffer_free(&new);
        return made;
    }
    json_t *made = json_copy(input), *inner;
    const char *key;
    json_object_foreach (input, key, inner)
        json_object_set_new(made, key, retouch_apply(member_schema(schema, key), inner, option));
    for (size_t i = 0; i < json_array_size(input); i++)
        json_array_set_new(
            made, i, retouch_apply(element_schema(schema, i), json_array_get(input, i), option));
    return made;
}

bool stands_for_many(const char *added, size_t size)
{
    if (size == 1 || size > MOST_SINGLE_BYTES)
        return size == 1 && *added && strchr("x\x01\x80(", *added);
    /* Not as a part of UTF-8, or of a comment. */
    const char *high = memchr(added, '\x80', size);
    return memchr(added, '\x01', size) || (high && (high == added || !(high[-1] & 0x80))) ||
           (memchr(added, '(', size) && !memchr(added, ')', size));
}

size_t input_oddness(const json_t *schema, json_t *input)
{
    buffer bytes = {0};
    add_flattened(&bytes, schema, input);
    size_t oddness = 0;
    for (size_t i = 0; i < bytes.size; i++)
        oddness += rank_of(bytes.data[i]);
    buffer_free(&bytes);
    return oddness;
}
