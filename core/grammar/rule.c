#include "grammar/rule.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

rule *rule_new(rule_set *set, const char *name, size_t size, size_t line, const char *section)
{
    rule *made = arena_allocate(&set->memory, sizeof *made);
    *made = (rule){.name = arena_copy(&set->memory, name, size),
                   .set = set,
                   .line = line,
                   .section = section,
                   .shortest = NO_STRING};
    return made;
}

term *term_new(const rule *home, term_kind kind)
{
    term *made = arena_allocate(&home->set->memory, sizeof *made);
    made->kind = kind;
    made->home = home;
    home->set->term_count++;
    return made;
}

void rule_extend(rule *extended, term *more)
{
    if (extended->body->kind != TERM_CHOICE) {
        term *choice = term_new(extended, TERM_CHOICE);
        choice->first = extended->body;
        extended->body = choice;
    }
    term *last = extended->body->first;
    while (last->next)
        last = last->next;
    last->next = more->kind == TERM_CHOICE ? more->first : more;
}

const char *message_at(rule_set *set, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *said = format_arguments(format, arguments);
    va_end(arguments);
    char *whole = format_text("%s:%zu: %s", set->document->path, line, said);
    const char *kept = arena_copy(&set->memory, whole, strlen(whole));
    free(whole);
    free(said);
    return kept;
}

static char *key_of(const char *name)
{
    char *key = copy_text(name);
    for (char *c = key; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return key;
}

rule *rule_set_find(const rule_set *set, const char *name)
{
    char *key = key_of(name);
    json_int_t position = json_integer_at(set->index, key, -1);
    free(key);
    return position < 0 ? NULL : set->rules.items[position];
}

void rule_set_add(rule_set *set, rule *added)
{
    char *key = key_of(added->name);
    if (!set->index)
        set->index = json_object();
    json_object_set_new(set->index, key, json_integer((json_int_t)set->rules.count));
    list_add(&set->rules, added);
    free(key);
}

void rule_set_free(void *set)
{
    rule_set *owned = set;
    if (owned->borrowed)
        rule_set_free(owned->borrowed);
    list_free(&owned->leads, free);
    list_free(&owned->rules, NULL);
    list_free(&owned->remarks, NULL);
    json_decref(owned->index);
    arena_free(&owned->memory);
    free(owned);
}

bool range_is_wide(const term *range)
{
    return range->home->set->has_unicode && range->most >= 0x80;
}

void add_range_value(buffer *out, const term *range, uint32_t value)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = 0;
    if (range->home->set->has_unicode)
        more = (value >= 0x80) + (value >= 0x800) + (value >= 0x10000);
    buffer_add(out, &(unsigned char){(unsigned char)(leads[more] | value >> 6 * more)}, 1);
    while (more--)
        buffer_add(out, &(unsigned char){(unsigned char)(0x80 | (value >> 6 * more & 0x3f))}, 1);
}

static void add_text_term(buffer *out, const term *text)
{
    bool quotable = true, has_letter = false;
    for (size_t i = 0; i < text->size; i++) {
        quotable &= text->text[i] >= ' ' && text->text[i] <= '~' && text->text[i] != '"';
        has_letter |= isalpha((unsigned char)text->text[i]) != 0;
    }
    if (quotable)
        buffer_format(out, "%s\"%s\"", has_letter && !text->any_case ? "%s" : "", text->text);
    for (size_t i = 0; !quotable && i < text->size; i++)
        buffer_format(out, "%s%02X", i ? "." : "%x", (unsigned char)text->text[i]);
}

static void add_part(buffer *out, const term *part, term_kind parent)
{
    bool is_group = part->kind == TERM_CHOICE || part->kind == TERM_SEQUENCE;
    bool in_brackets = parent >= TERM_REPEAT ? is_group || part->kind >= TERM_REPEAT
                                             : is_group && part->kind >= parent;
    buffer_add_text(out, in_brackets ? "(" : "");
    add_term(out, part);
    buffer_add_text(out, in_brackets ? ")" : "");
}

static void add_repeat(buffer *out, const term *repeat)
{
    bool is_list = repeat->kind == TERM_LIST;
    if (!is_list && repeat->least == 0 && repeat->most == 1) {
        buffer_add_text(out, "[");
        add_term(out, repeat->first);
        buffer_add_text(out, "]");
        return;
    }
    if (repeat->least)
        buffer_format(out, "%u", repeat->least);
    if (is_list || repeat->most != repeat->least) {
        buffer_add_text(out, is_list ? "#" : "*");
        if (repeat->most != UNBOUNDED)
            buffer_format(out, "%u", repeat->most);
    }
    add_part(out, repeat->first, repeat->kind);
}

void add_term(buffer *out, const term *written)
{
    switch (written->kind) {
    case TERM_TEXT:
        add_text_term(out, written);
        break;
    case TERM_RANGE:
        buffer_format(out, "%%x%02X", written->least);
        if (written->most != written->least)
            buffer_format(out, "-%02X", written->most);
        break;
    case TERM_NAME:
        buffer_add_text(out, written->text);
        break;
    case TERM_PROSE:
        buffer_format(out, "<%s>", written->text);
        break;
    case TERM_SEQUENCE:
    case TERM_CHOICE:
        for (const term *part = written->first; part; part = part->next) {
            add_part(out, part, written->kind);
            buffer_add_text(out, !part->next ? "" : written->kind == TERM_CHOICE ? " / " : " ");
        }
        break;
    case TERM_REPEAT:
    case TERM_LIST:
        add_repeat(out, written);
    }
}
