#include "grammar/reader.h"

#include "grammar/passages.h"

#include <string.h>

const char core_rules[] = "\nALPHA = %d65-90 / %d97-122\n"
                          "BIT = %d48-49\n"
                          "CHAR = %d1-127\n"
                          "CR = %d13\n"
                          "CRLF = CR LF\n"
                          "CTL = %d0-31 / %d127\n"
                          "DIGIT = %d48-57\n"
                          "DQUOTE = %d34\n"
                          "HEXDIG = %d48-57 / %d65-70 / %d97-102\n"
                          "HTAB = %d9\n"
                          "LF = %d10\n"
                          "LWSP = *([CRLF] WSP)\n"
                          "OCTET = %d0-255\n"
                          "SP = %d32\n"
                          "VCHAR = %d33-126\n"
                          "WSP = %d32 / %d9\n";

enum { WORDS_OF_A_SENTENCE = 3 };

/* How surely a passage is meant as a rule. */
typedef enum { MALFORMED, SAMPLE, BARE, CLEAR } likeness;

typedef struct {
    rule_set *set;
    list passages;
    rule_set defined;     /* the first passage of each name; its `visit` is set if it is used */
    json_t *with_grammar; /* the sections that have a clear rule */
} reading;

static bool is_known(const reading *self, const char *name)
{
    char opening[16];
    bool fits = snprintf(opening, sizeof opening, "\n%s =", name) < (int)sizeof opening;
    return rule_set_find(&self->defined, name) || (fits && strcasestr(core_rules, opening));
}

/* What tells a rule from a sentence, a sample message or a line of a program. */
typedef struct {
    bool notation; /* more than names and one quoted string */
    bool known_name, unknown_name;
    bool sentence; /* unknown names in a row */
} signs;

static void read_signs(const reading *self, const term *part, signs *seen)
{
    bool is_count = part->kind == TERM_REPEAT && part->least == part->most;
    if (part->kind == TERM_NAME)
        *(is_known(self, part->text) ? &seen->known_name : &seen->unknown_name) = true;
    else if (part->kind == TERM_TEXT)
        seen->notation |= part->size && (!part->any_case || part != part->home->body);
    else if (part->kind == TERM_PROSE)
        seen->notation |= strchr(part->text, ' ') != NULL;
    else
        seen->notation |= part->kind != TERM_SEQUENCE && part->kind != TERM_CHOICE && !is_count;
    size_t in_a_row = 0;
    for (const term *inner = part->first; inner; inner = inner->next) {
        read_signs(self, inner, seen);
        in_a_row = inner->kind == TERM_NAME && !is_known(self, inner->text) ? in_a_row + 1 : 0;
        seen->sentence |= part->kind == TERM_SEQUENCE && in_a_row == WORDS_OF_A_SENTENCE;
    }
}

static likeness likeness_of(const reading *self, const rule_passage *passage)
{
    const rule *read = passage->read;
    if (passage->in_grammar || !read->body)
        return passage->in_grammar ? CLEAR : MALFORMED;
    signs seen = {0};
    read_signs(self, read->body, &seen);
    if (seen.sentence && !seen.notation)
        return SAMPLE;
    bool shows_abnf = seen.notation || seen.known_name || read->only_adds;
    if (shows_abnf && (passage->is_spaced || !seen.unknown_name))
        return CLEAR;
    return passage->is_spaced ? BARE : SAMPLE;
}

static void mark_uses(const reading *self, const term *part)
{
    rule *used = part->kind == TERM_NAME ? rule_set_find(&self->defined, part->text) : NULL;
    if (used && strcmp(used->name, part->home->name) != 0)
        used->visit = 1;
    for (const term *inner = part->first; inner; inner = inner->next)
        mark_uses(self, inner);
}

static bool is_meant_as_rule(const reading *self, const rule_passage *passage)
{
    const rule *read = passage->read;
    likeness seeming = likeness_of(self, passage);
    if (seeming == CLEAR || rule_set_find(&self->defined, read->name)->visit)
        return true;
    bool users_only_rules = !self->set->document->rfc && !json_object_size(self->with_grammar);
    return passage->is_spaced && seeming != SAMPLE &&
           (users_only_rules || json_object_get(self->with_grammar, read->section));
}

static bool say_the_same(const rule *a, const rule *b)
{
    buffer first = {0}, second = {0};
    add_term(&first, a->body);
    add_term(&second, b->body);
    bool same = strcmp(first.data, second.data) == 0;
    buffer_free(&first);
    buffer_free(&second);
    return same;
}

/* The first of a name's best passages counts, so that a rule cites the section that explains it,
 * and not the appendix that repeats it. */
static void take_definitions(reading *self, likeness wanted)
{
    rule_set *set = self->set;
    for (size_t i = 0; i < self->passages.count; i++) {
        const rule_passage *passage = self->passages.items[i];
        rule *read = passage->read, *earlier = rule_set_find(set, read->name);
        if (read->only_adds || likeness_of(self, passage) != wanted ||
            !is_meant_as_rule(self, passage))
            continue;
        if (!earlier)
            rule_set_add(set, read);
        else if (!set->document->rfc && wanted == CLEAR &&
                 !(earlier->body && read->body && say_the_same(earlier, read)))
            list_add(&set->remarks,
                     message_at(set, read->line,
                                "%.80s is defined again, and line %zu counts; names ignore case, "
                                "and =/ adds alternatives",
                                read->name, earlier->line));
    }
}

/* Alternatives that cannot be read stay in the rule as a name for something unknown. */
static term *alternatives_of(rule *addition)
{
    if (addition->body)
        return addition->body;
    term *unknown = term_new(addition, TERM_NAME);
    unknown->text = addition->name;
    unknown->named = addition;
    return unknown;
}

static void take_additions(reading *self)
{
    for (size_t i = 0; i < self->passages.count; i++) {
        rule *read = ((rule_passage *)self->passages.items[i])->read;
        if (!read->only_adds || !is_meant_as_rule(self, self->passages.items[i]))
            continue;
        rule *base = rule_set_find(self->set, read->name);
        if (!base)
            rule_set_add(self->set, read);
        else if (base->body)
            rule_extend(base, alternatives_of(read));
    }
}

static void put_in_order(reading *self)
{
    rule_set ordered = {0};
    for (size_t i = 0; i < self->passages.count; i++) {
        rule *read = ((rule_passage *)self->passages.items[i])->read;
        read->visit = 0;
        if (rule_set_find(self->set, read->name) == read)
            rule_set_add(&ordered, read);
    }
    list_free(&self->set->rules, NULL);
    json_decref(self->set->index);
    self->set->rules = ordered.rules;
    self->set->index = ordered.index;
}

rule_set *rule_set_read(const spec *document)
{
    reading self = {.set = allocate(sizeof *self.set), .with_grammar = json_object()};
    self.set->document = document;
    find_rule_passages(self.set, &self.passages);
    for (size_t i = 0; i < self.passages.count; i++) {
        rule *read = ((rule_passage *)self.passages.items[i])->read;
        if (!rule_set_find(&self.defined, read->name))
            rule_set_add(&self.defined, read);
    }
    for (size_t i = 0; i < self.passages.count; i++) {
        const rule_passage *passage = self.passages.items[i];
        if (passage->read->body && likeness_of(&self, passage) == CLEAR) {
            mark_uses(&self, passage->read->body);
            json_object_set_new(self.with_grammar, passage->read->section, json_true());
        }
    }
    for (int wanted = CLEAR; wanted >= MALFORMED; wanted--)
        take_definitions(&self, (likeness)wanted);
    take_additions(&self);
    put_in_order(&self);
    list_free(&self.passages, NULL);
    list_free(&self.defined.rules, NULL);
    json_decref(self.defined.index);
    json_decref(self.with_grammar);
    return self.set;
}
