#include "grammar/measure.h"

#include <ctype.h>

enum { TOO_LONG = MAX_STRING_SIZE + 1, MAX_ROUNDS = 200 };

static size_t capped(uint64_t size)
{
    return size < TOO_LONG ? (size_t)size : TOO_LONG;
}

static size_t shortest_value(const term *range)
{
    uint32_t value = range_is_wide(range) ? range->least : 0;
    return 1 + (value >= 0x80) + (value >= 0x800) + (value >= 0x10000);
}

/* `unknown` is the size to assume for a rule with no body, or one that an earlier batch found to
 * have no string. */
static size_t measure(term *part, size_t unknown)
{
    size_t sum = 0, least = NO_STRING;
    for (term *inner = part->first; inner; inner = inner->next) {
        size_t size = measure(inner, unknown);
        sum = sum == NO_STRING || size == NO_STRING ? NO_STRING : capped(sum + size);
        least = size < least ? size : least;
    }
    switch (part->kind) {
    case TERM_TEXT:
        return part->shortest = capped(part->size);
    case TERM_RANGE:
        return part->shortest = shortest_value(part);
    case TERM_NAME:
    case TERM_PROSE:
        if (part->named->shortest == NO_STRING && (!part->named->body || part->named->search))
            return part->shortest = unknown;
        return part->shortest = part->named->shortest;
    case TERM_SEQUENCE:
        return part->shortest = sum;
    case TERM_CHOICE:
        return part->shortest = least;
    default:
        if (!part->least || sum == NO_STRING)
            return part->shortest = part->least ? NO_STRING : 0;
        size_t commas = part->kind == TERM_LIST ? part->least - 1 : 0;
        return part->shortest = capped((uint64_t)part->least * sum + commas);
    }
}

/* Rounds go up and down in turn, so that long chains settle in whichever order they are written. */
static void settle_sizes(const list *rules, size_t unknown)
{
    for (size_t i = 0; i < rules->count; i++)
        ((rule *)rules->items[i])->shortest = NO_STRING;
    bool changed = true;
    for (int round = 0; changed && round < MAX_ROUNDS; round++) {
        changed = false;
        for (size_t i = 0; i < rules->count; i++) {
            rule *next = rules->items[round % 2 ? i : rules->count - 1 - i];
            size_t size = next->body ? measure(next->body, unknown) : NO_STRING;
            changed |= size != next->shortest;
            next->shortest = size;
        }
    }
}

typedef struct {
    list open; /* the rules that each begin with the next */
    size_t depth;
} descent;

static void search_rule(descent *self, rule *entered);

static void add_members(byte_class *bytes, unsigned least, unsigned most)
{
    for (unsigned value = least; value <= most; value++)
        bytes->members[value] = true;
    bytes->ends[least] = bytes->ends[most] = true;
}

static const byte_class *class_of(const term *part)
{
    byte_class bytes = {0};
    if (part->named)
        return part->named->body ? part->named->body->bytes : NULL;
    if (part->kind == TERM_TEXT && part->size == 1) {
        unsigned char only = (unsigned char)*part->text;
        unsigned other = part->any_case && isalpha(only) ? only ^ 0x20U : only;
        add_members(&bytes, only, only);
        add_members(&bytes, other, other);
    } else if (part->kind == TERM_RANGE && !range_is_wide(part)) {
        add_members(&bytes, part->least, part->most);
    } else if (part->kind != TERM_CHOICE) {
        return NULL;
    }
    for (const term *inner = part->first; inner; inner = inner->next) {
        if (!inner->bytes)
            return NULL;
        for (size_t i = 0; i < COUNT_OF(bytes.members); i++) {
            bytes.members[i] |= inner->bytes->members[i];
            bytes.ends[i] |= inner->bytes->ends[i];
        }
    }
    byte_class *kept = arena_allocate(&part->home->set->memory, sizeof *kept);
    *kept = bytes;
    return kept;
}

/* Follows all that can come first in the term. A byte class holds nothing else, so each is known
 * by the time that the search leaves it. */
static void search_term(descent *self, term *part)
{
    self->depth++;
    if (part->named)
        search_rule(self, part->named);
    for (term *inner = part->first; inner; inner = inner->next) {
        search_term(self, inner);
        if (part->kind == TERM_SEQUENCE && inner->shortest)
            break;
    }
    part->bytes = class_of(part);
    self->depth--;
}

static void blame_cycle(const descent *self, const rule *reentered)
{
    const rule *after = reentered;
    for (size_t i = self->open.count; i-- > 0;) {
        rule *member = self->open.items[i];
        if (!member->problem)
            member->problem = message_at(
                member->set, member->line,
                "%.80s is left-recursive: it can begin with %.80s%s; write it with a repeat",
                member->name, after == member ? "itself" : after->name,
                after == member ? "" : ", and so with itself");
        if (member == reentered)
            break;
        after = member;
    }
}

static void search_rule(descent *self, rule *entered)
{
    if (entered->search == OPEN)
        blame_cycle(self, entered);
    if (entered->search != UNSEEN)
        return;
    entered->search = OPEN;
    list_add(&self->open, entered);
    if (self->depth > MAX_WALK_DEPTH && !entered->problem)
        entered->problem = message_at(entered->set, entered->line,
                                      "%.80s lies deeper among rules than the limit of %d",
                                      entered->name, MAX_WALK_DEPTH);
    else if (entered->body)
        search_term(self, entered->body);
    self->open.count--;
    entered->search = CLOSED;
    if (entered->problem)
        entered->body = NULL;
}

static void classify(term *part)
{
    for (term *inner = part->first; inner; inner = inner->next)
        classify(inner);
    if (!part->bytes)
        part->bytes = class_of(part);
}

void measure_rules(const list *rules)
{
    settle_sizes(rules, 1);
    descent search = {0};
    for (size_t i = 0; i < rules->count; i++)
        search_rule(&search, rules->items[i]);
    list_free(&search.open, NULL);
    for (size_t i = 0; i < rules->count; i++) {
        rule *next = rules->items[i];
        if (next->body && next->shortest == NO_STRING)
            next->problem = message_at(
                next->set, next->line,
                "%.80s never ends: each of its forms needs a rule that needs itself", next->name);
    }
    settle_sizes(rules, NO_STRING);
    for (size_t i = 0; i < rules->count; i++) {
        rule *next = rules->items[i];
        if (next->body)
            classify(next->body);
        if (next->shortest == TOO_LONG)
            next->problem =
                message_at(next->set, next->line,
                           "%.80s is explosive: its shortest string is over the limit of %d bytes",
                           next->name, MAX_STRING_SIZE);
    }
}

const char *cause_of_no_string(const rule *barren)
{
    for (size_t steps = 0; !barren->problem && steps < MAX_WALK_DEPTH; steps++) {
        const term *part = barren->body;
        while (part && !part->named)
            for (part = part->first; part && part->shortest <= MAX_STRING_SIZE;)
                part = part->next;
        if (!part)
            break;
        barren = part->named;
    }
    return barren->problem ? barren->problem : "it needs a rule that has none";
}
