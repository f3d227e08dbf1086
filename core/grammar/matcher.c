/* Each term takes a set of positions where it may start, and gives the set where it may end. */
#include "grammar/matcher.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { WORD_BITS = 64, STEP_COST = 8, MAX_WORK_FOR_ONE = 20000000, MAX_DEPTH = 4 * MAX_WALK_DEPTH };

typedef uint64_t positions;

/* Where a rule ends from one start. Keeping these makes ambiguous rules polynomial. */
typedef struct memo {
    const rule *matched;
    struct memo *next;
    positions ends[];
} memo;

typedef struct {
    const unsigned char *text;
    size_t size, words;
    bool as_recipient, unknown_is_anything;
    bool met_list, met_unknown;
    int64_t work;
    size_t depth;
    memo **memos; /* by start */
    arena memory;
} matching;

static void advance(matching *self, const term *part, const positions *starts, positions *ends);

static positions *no_positions(matching *self)
{
    self->work -= STEP_COST + (int64_t)self->words;
    return allocate(self->words * sizeof(positions));
}

static void put(positions *set, size_t position)
{
    set[position / WORD_BITS] |= (positions)1 << position % WORD_BITS;
}

static bool has(const positions *set, size_t position)
{
    return set[position / WORD_BITS] >> position % WORD_BITS & 1;
}

static void unite(const matching *self, positions *set, const positions *more)
{
    for (size_t i = 0; i < self->words; i++)
        set[i] |= more[i];
}

/* The first member from `from` on; past the text's size if there is none. */
static size_t next_in(const matching *self, const positions *set, size_t from)
{
    for (size_t word = from / WORD_BITS; word < self->words; from = ++word * WORD_BITS) {
        positions rest = set[word] >> from % WORD_BITS;
        if (rest)
            return from + (size_t)__builtin_ctzll(rest);
    }
    return self->size + 1;
}

static bool is_empty(const matching *self, const positions *set)
{
    return next_in(self, set, 0) > self->size;
}

/* The size of the well-formed UTF-8 character at `at`, or 0. */
static size_t read_character(const matching *self, size_t at, uint32_t *value)
{
    static const uint32_t least_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = self->text[at];
    size_t size = lead < 0x80 ? 1 : lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (size > self->size - at || lead >= 0xf8)
        return 0;
    *value = size > 1 ? lead & 0x7fU >> size : lead;
    for (size_t i = 1; i < size; i++) {
        if (self->text[at + i] >> 6 != 2)
            return 0;
        *value = *value << 6 | (self->text[at + i] & 0x3f);
    }
    return *value >= least_of_size[size] ? size : 0;
}

static bool fits_terminal(matching *self, const term *part, size_t at, size_t *size)
{
    if (part->kind == TERM_TEXT && !part->bytes) {
        const char *here = (const char *)self->text + at;
        *size = part->size;
        self->work -= (int64_t)part->size / WORD_BITS;
        return *size <= self->size - at && (part->any_case ? strncasecmp(here, part->text, *size)
                                                           : memcmp(here, part->text, *size)) == 0;
    }
    uint32_t value = 0;
    *size = 1;
    if (at == self->size || part->bytes)
        return at < self->size && part->bytes->members[self->text[at]];
    return (*size = read_character(self, at, &value)) && value >= part->least &&
           value <= part->most;
}

static const positions *ends_of_rule(matching *self, const rule *matched, size_t start)
{
    for (const memo *known = self->memos[start]; known; known = known->next, self->work--)
        if (known->matched == matched)
            return known->ends;
    memo *made = arena_allocate(&self->memory, sizeof *made + self->words * sizeof(positions));
    positions *only_start = no_positions(self);
    put(only_start, start);
    advance(self, matched->body, only_start, made->ends);
    free(only_start);
    made->matched = matched;
    made->next = self->memos[start];
    self->memos[start] = made;
    return made->ends;
}

static void advance_from_each(matching *self, const term *part, const positions *starts,
                              positions *ends)
{
    for (size_t at = next_in(self, starts, 0), size; at <= self->size && self->work-- > 0;
         at = next_in(self, starts, at + 1)) {
        if (part->named && !part->bytes) {
            unite(self, ends, ends_of_rule(self, part->named, at));
            self->work -= (int64_t)self->words;
        } else if (fits_terminal(self, part, at, &size)) {
            put(ends, at + size);
        }
    }
}

static void advance_unknown(matching *self, const positions *starts, positions *ends)
{
    self->met_unknown = true;
    for (size_t at = next_in(self, starts, 0); self->unknown_is_anything && at <= self->size; at++)
        put(ends, at);
    self->work -= (int64_t)self->size;
}

/* Takes over `starts`. */
static positions *step(matching *self, const term *part, positions *starts)
{
    positions *ends = no_positions(self);
    advance(self, part, starts, ends);
    free(starts);
    return ends;
}

static positions *copy_of(matching *self, const positions *set)
{
    positions *copy = no_positions(self);
    unite(self, copy, set);
    return copy;
}

static void advance_run_of_bytes(matching *self, const term *repeat, const positions *starts,
                                 positions *ends)
{
    size_t run_end = 0, filled = 0;
    for (size_t at = next_in(self, starts, 0); at <= self->size;
         at = next_in(self, starts, at + 1)) {
        for (run_end = run_end > at ? run_end : at;
             run_end < self->size && run_end - at < repeat->most &&
             repeat->first->bytes->members[self->text[run_end]];
             self->work--)
            run_end++;
        for (filled = filled > at + repeat->least ? filled : at + repeat->least; filled <= run_end;)
            put(ends, filled++);
        self->work--;
    }
}

static void advance_repeat(matching *self, const term *repeat, const positions *starts,
                           positions *ends)
{
    positions *front = copy_of(self, starts), *reached = no_positions(self);
    bool settled = false;
    for (uint32_t count = 0; count < repeat->least && !settled && self->work > 0; count++) {
        memcpy(reached, front, self->words * sizeof *front);
        front = step(self, repeat->first, front);
        settled = memcmp(reached, front, self->words * sizeof *front) == 0;
    }
    memcpy(reached, front, self->words * sizeof *front);
    for (uint32_t count = repeat->least; count < repeat->most && !is_empty(self, front); count++) {
        front = step(self, repeat->first, front);
        for (size_t i = 0; i < self->words; i++)
            front[i] &= ~reached[i];
        unite(self, reached, front);
    }
    unite(self, ends, reached);
    free(reached);
    free(front);
}

/* Takes over `starts`, and moves over that many commas with white space around each. */
static positions *step_commas(matching *self, uint32_t least, uint32_t most, positions *starts)
{
    static const byte_class blanks = {.members = {[' '] = true, ['\t'] = true}};
    term blank = {TERM_RANGE, .bytes = &blanks};
    term after = {TERM_REPEAT, .most = UNBOUNDED, .first = &blank};
    term comma = {TERM_TEXT, ",", 1, .next = &after};
    term before = {TERM_REPEAT, .most = UNBOUNDED, .first = &blank, .next = &comma};
    term separator = {TERM_SEQUENCE, .first = &before};
    return step(self, &(term){TERM_REPEAT, .least = least, .most = most, .first = &separator},
                starts);
}

/* A recipient takes spare commas anywhere; they do not count as elements. */
static void advance_list(matching *self, const term *items, const positions *starts,
                         positions *ends)
{
    uint32_t spare = self->as_recipient ? UNBOUNDED : 0;
    self->met_list = true;
    positions *front = step_commas(self, 0, spare, copy_of(self, starts));
    positions *reached = no_positions(self);
    if (!items->least)
        unite(self, ends, front);
    for (uint32_t count = 1; count <= items->most && !is_empty(self, front); count++) {
        if (count > 1)
            front = step_commas(self, 1, spare ? spare : 1, front);
        front = step(self, items->first, front);
        for (size_t i = 0; count >= items->least && i < self->words; i++) {
            front[i] &= ~reached[i];
            reached[i] |= front[i];
        }
    }
    reached = step_commas(self, 0, spare, reached);
    unite(self, ends, reached);
    free(reached);
    free(front);
}

static void advance_sequence(matching *self, const term *sequence, const positions *starts,
                             positions *ends)
{
    positions *front = copy_of(self, starts);
    for (const term *part = sequence->first; part && !is_empty(self, front); part = part->next)
        front = step(self, part, front);
    unite(self, ends, front);
    free(front);
}

/* Adds to `ends`. */
static void advance(matching *self, const term *part, const positions *starts, positions *ends)
{
    self->work = self->depth < MAX_DEPTH ? self->work - (int64_t)self->words : 0;
    if (self->work <= 0 || is_empty(self, starts))
        return;
    self->depth++;
    if (part->named && !part->named->body)
        advance_unknown(self, starts, ends);
    else if (part->bytes || part->kind < TERM_SEQUENCE)
        advance_from_each(self, part, starts, ends);
    else if (part->kind == TERM_SEQUENCE)
        advance_sequence(self, part, starts, ends);
    else if (part->kind == TERM_CHOICE)
        for (const term *choice = part->first; choice; choice = choice->next)
            advance(self, choice, starts, ends);
    else if (part->kind == TERM_LIST)
        advance_list(self, part, starts, ends);
    else if (part->first->bytes)
        advance_run_of_bytes(self, part, starts, ends);
    else
        advance_repeat(self, part, starts, ends);
    self->depth--;
}

static matching matching_of(const char *text, size_t size, int64_t work)
{
    return (matching){(const unsigned char *)text, size, size / WORD_BITS + 1,
                      .work = work < MAX_WORK_FOR_ONE ? work : MAX_WORK_FOR_ONE};
}

/* To free(). */
static positions *ends_from(matching *self, const term *part, size_t start, int64_t *work)
{
    int64_t before = self->work;
    self->work -= (int64_t)self->size;
    self->memos = allocate((self->size + 1) * sizeof(memo *));
    positions *starts = no_positions(self);
    put(starts, start);
    positions *ends = step(self, part, starts);
    free(self->memos);
    arena_free(&self->memory);
    *work -= before - self->work;
    return ends;
}

static bool reaches_end(matching *self, const term *part, size_t start, int64_t *work)
{
    positions *ends = ends_from(self, part, start, work);
    bool reached = has(ends, self->size);
    free(ends);
    return reached;
}

label label_of(const term *whole, const char *text, size_t size, int64_t *work)
{
    matching self = matching_of(text, size, *work);
    if (reaches_end(&self, whole, 0, work))
        return LABEL_VALID;
    self.as_recipient = true;
    if (self.met_list && reaches_end(&self, whole, 0, work))
        return self.work > 0 ? LABEL_RECIPIENT_ONLY : LABEL_TOO_COSTLY;
    self.unknown_is_anything = true;
    if (self.met_unknown && reaches_end(&self, whole, 0, work))
        return LABEL_UNKNOWN;
    return self.work > 0 ? LABEL_INVALID : LABEL_TOO_COSTLY;
}

bool split_string(const term *head, const term *tail, const char *text, size_t size, size_t *end,
                  int64_t *work)
{
    matching self = matching_of(text, size, *work);
    positions *ends = ends_from(&self, head, 0, work);
    bool found = false;
    for (*end = size + 1; !found && *end > 0 && self.work > 0;)
        found = has(ends, --*end) && reaches_end(&self, tail, *end, work);
    free(ends);
    return found;
}
