/* Walks a rule along an ordinary string, so that each term is changed where it stands in a string
 * that is otherwise valid. edits.c has the changes. */
#include "base/text.h"
#include "grammar/measure.h"
#include "grammar/sample.h"
#include "grammar/walk.h"

#include <stdlib.h>

enum { MAX_WORK = 100000000 };

/* A term that the string at hand leaves out, and a string that has it. */
typedef struct {
    term *part;
    buffer text;
    spot at;
    bool is_alternative;
} detour;

static void visit(walk *self, term *part, spot at);

void boundary_string_free(void *string)
{
    boundary_string *owned = string;
    buffer_free(&owned->text);
    free(owned->why);
    free(owned);
}

static void detour_free(void *item)
{
    buffer_free(&((detour *)item)->text);
    free(item);
}

static bool fits(walk *self, const term *part, spot at)
{
    return label_of(part, spot_text(at), at.size, &self->work) == LABEL_VALID;
}

static bool split(walk *self, const term *head, const term *tail, spot at, spot *front)
{
    *front = at;
    return split_string(head, tail, spot_text(at), at.size, &front->size, &self->work);
}

/* The term matches the first `size` of the bytes that go in the spot. */
static void plan_detour(walk *self, term *part, spot at, const buffer *bytes, size_t size,
                        bool is_alternative)
{
    detour *made = allocate(sizeof *made);
    add_replaced(&made->text, at, buffer_text(bytes), bytes->size);
    made->part = part;
    made->at = (spot){&made->text, at.start, size, at.source};
    made->is_alternative = is_alternative;
    self->work -= (int64_t)made->text.size;
    list_add(&self->detours, made);
}

static void visit_choice(walk *self, const term *choice, spot at)
{
    bool followed = false;
    for (term *part = choice->first; part && self->work > 0; part = part->next) {
        buffer other = {0};
        if (!followed && fits(self, part, at)) {
            followed = true;
            visit(self, part, at);
        } else if (add_sample(&other, part, &self->work)) {
            plan_detour(self, part, at, &other, other.size, true);
        }
        buffer_free(&other);
    }
}

static void visit_sequence(walk *self, const term *sequence, spot at)
{
    spot front;
    for (term *part = sequence->first;
         part && split(self, part, &(term){TERM_SEQUENCE, .first = part->next}, at, &front);
         part = part->next) {
        edit_part_of_sequence(self, part, front, part == sequence->first);
        visit(self, part, front);
        at.start += front.size;
        at.size -= front.size;
    }
}

/* Finds one element in the spot. Of a run of bytes it takes the middle, where white space counts.
 */
static bool find_element(walk *self, const term *repeat, spot at, spot *element)
{
    *element = at;
    if (!at.size || repeat->kind == TERM_LIST)
        return at.size && fits(self, repeat->first, at);
    if (repeat->first->bytes) {
        element->start += at.size / 2;
        element->size = 1;
        return true;
    }
    term rest = *repeat;
    rest.least -= rest.least > 0;
    rest.most -= rest.most != UNBOUNDED;
    return split(self, repeat->first, &rest, at, element);
}

static void visit_repeat(walk *self, const term *repeat, spot at)
{
    spot inner;
    buffer element = {0}, run = {0};
    if (find_element(self, repeat, at, &inner)) {
        buffer_add(&element, spot_text(inner), inner.size);
        edit_counts(self, repeat, at, &element);
        visit(self, repeat->first, inner);
    } else if (add_sample(&element, repeat->first, &self->work)) {
        edit_counts(self, repeat, at, &element);
        if (add_copies(&run, repeat, &element, repeat->least ? repeat->least : 1))
            plan_detour(self, repeat->first, at, &run, element.size, false);
    }
    buffer_free(&element);
    buffer_free(&run);
}

/* A byte or a run of bytes, under any number of names. */
static bool is_lexical(const term *part)
{
    while (part && part->named && !part->bytes)
        part = part->named->body;
    return part && (part->bytes || (part->kind == TERM_REPEAT && part->first->bytes));
}

/* A rule has its turn once, which keeps the strings in step with the grammar's size. A lexical one
 * has it at each mention, since programs often read those with separate code. */
static void visit_rule(walk *self, const term *mention, spot at)
{
    rule *named = mention->named;
    if (!named->body || (named->visit >= self->first_mark && !is_lexical(mention)))
        return;
    named->visit = self->owner->walks;
    visit(self, named->body, at);
}

static void visit(walk *self, term *part, spot at)
{
    self->cut_short |= self->depth >= MAX_WALK_DEPTH;
    if (self->work <= 0 || self->depth >= MAX_WALK_DEPTH)
        return;
    self->depth++;
    if (!part->home->set->is_core)
        at.source = part->home;
    if (part->named && !part->bytes)
        visit_rule(self, part, at);
    else if (part->bytes)
        edit_byte(self, part, at);
    else if (part->kind == TERM_RANGE)
        edit_character(self, part, at);
    else if (part->kind == TERM_TEXT)
        edit_text(self, part, at);
    else if (part->kind == TERM_CHOICE)
        visit_choice(self, part, at);
    else if (part->kind == TERM_SEQUENCE)
        visit_sequence(self, part, at);
    else
        visit_repeat(self, part, at);
    self->depth--;
}

static bool walk_example(walk *self, const buffer *example, const char *what_it_is, failure *why)
{
    spot all = {example, 0, example->size, self->whole};
    label side = label_of(self->whole->body, spot_text(all), all.size, &self->work);
    if (side == LABEL_INVALID) {
        buffer shown = {0};
        add_escaped(&shown, spot_text(all), all.size, 80);
        failure_set(why, STATUS_BAD_INPUT, "grammar.examples: \"%s\" does not fit %.80s",
                    buffer_text(&shown), self->whole->name);
        buffer_free(&shown);
        return false;
    }
    self->cut_short |= side == LABEL_TOO_COSTLY;
    if (side != LABEL_VALID)
        return true;
    self->first_mark = self->whole->visit = ++self->owner->walks;
    edit_whole(self, all, what_it_is);
    visit(self, self->whole->body, all);
    edit_surroundings(self, all);
    return true;
}

static bool walk_all(walk *self, const list *examples, failure *why)
{
    unsigned first_mark = self->owner->walks + 1;
    for (size_t i = 0; i < examples->count; i++)
        if (!walk_example(self, examples->items[i], "an ordinary form", why))
            return false;
    /* An example is of no use if it needs a rule with no body. */
    buffer shortest = {0};
    bool walked = self->owner->walks >= first_mark ||
                  !add_sample(&shortest, self->whole->body, &self->work) ||
                  walk_example(self, &shortest, "the shortest form", why);
    buffer_free(&shortest);
    self->first_mark = first_mark;
    for (size_t i = 0; walked && i < self->detours.count && self->work > 0; i++) {
        const detour *next = self->detours.items[i];
        if (next->is_alternative)
            edit_alternative(self, next->part, next->at);
        visit(self, next->part, next->at);
    }
    return walked;
}

static const char *explosion_of(const rule *whole)
{
    return message_at(whole->set, whole->line,
                      "%.80s is explosive: matching all its strings takes too long", whole->name);
}

bool find_boundaries(grammar *owner, rule *whole, const list *examples, list *strings, failure *why)
{
    grammar_prepare(owner, &(list){(void *[]){whole}, 1, 1});
    if (whole->shortest > MAX_STRING_SIZE)
        return bad_input(why, "%s%s%.80s%s", cause_of_no_string(whole),
                         whole->problem ? "" : "; so ", whole->problem ? "" : whole->name,
                         whole->problem ? "" : " has no strings");
    walk self = {owner, whole, strings, json_object(), .work = MAX_WORK};
    size_t before = strings->count;
    bool walked = walk_all(&self, examples, why);
    json_decref(self.seen);
    list_free(&self.detours, detour_free);
    if (walked && strings->count == before)
        return bad_input(why, "%s", explosion_of(whole));
    if (self.cut_short || self.work <= 0)
        list_add(&owner->problems, explosion_of(whole));
    if (self.too_long)
        list_add(&owner->problems,
                 message_at(self.too_long->set, self.too_long->line,
                            "%.80s is explosive: a count at its boundary is left out, being over "
                            "the limit of %d bytes",
                            self.too_long->name, MAX_STRING_SIZE));
    return walked;
}
