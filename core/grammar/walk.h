/* The state of one search for boundaries, shared by boundaries.c and edits.c. */
#ifndef GRAMMAR_WALK_H
#define GRAMMAR_WALK_H

#include "grammar/boundaries.h"

typedef struct {
    grammar *owner;
    rule *whole;
    list *strings;
    json_t *seen;
    list detours;        /* the parts that no example passes through */
    unsigned first_mark; /* a rule whose `visit` is this or later has had its turn */
    size_t depth;
    int64_t work;
    bool cut_short;
    const rule *too_long; /* the last rule with a boundary that was too long to write */
} walk;

/* A valid string, and the stretch of it that one term matches. */
typedef struct {
    const buffer *text;
    size_t start, size;
    const rule *source;
} spot;

static inline const char *spot_text(spot at)
{
    return buffer_text(at.text) + at.start;
}

/* Adds the whole string with other bytes in the spot. */
void add_replaced(buffer *out, spot at, const char *bytes, size_t size);

/* Each offers the changes that one kind of term suggests for its spot. */
void edit_whole(walk *self, spot at, const char *what_it_is);
void edit_surroundings(walk *self, spot at);
void edit_byte(walk *self, const term *part, spot at);
void edit_character(walk *self, const term *range, spot at);
void edit_text(walk *self, const term *text, spot at);
void edit_part_of_sequence(walk *self, const term *part, spot at, bool is_first);
void edit_alternative(walk *self, const term *alternative, spot at);
void edit_counts(walk *self, const term *repeat, spot at, const buffer *element);

#endif
