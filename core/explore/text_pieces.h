/* Chooses the places in a text where a change is most likely to tell, and makes the change. */
#ifndef EXPLORE_TEXT_PIECES_H
#define EXPLORE_TEXT_PIECES_H

#include "explore/text_mutations.h"

#define ANY_OF(order, array) ((array)[roll((order)->chance, COUNT_OF(array))])

typedef struct {
    size_t start, end;
} range;

typedef size_t piece_end(const buffer *bytes, size_t at);
typedef bool piece_test(const char *start, size_t size);

/* A token is a word, a line's end, or any other single byte. */
size_t token_end(const buffer *bytes, size_t at);
size_t line_end(const buffer *bytes, size_t at);
bool is_word(const char *start, size_t size);
bool is_number(const char *start, size_t size);

/* Each piece that fits has the same chance. With none, the range is empty. */
range any_piece(dice *chance, const buffer *bytes, range within, piece_end *end_of,
                piece_test *fits);
range any_of_donor(text_order *order, piece_end *end_of, piece_test *fits);

/* These keep to the order's focus. */
range focus_of(const text_order *order);
range any_token(text_order *order, piece_test *fits);
range any_line(text_order *order);
/* What a parser splits a line into, such as a name or one member of its value. */
range any_field(text_order *order);
size_t any_gap(text_order *order);
range any_byte(text_order *order);

/* A few, or just beside a power of two or of ten. */
size_t edge_size(text_order *order);
/* Adds a word of the protocol, or of the donor. */
void add_other_word(text_order *order, buffer *out);

/* It leaves the bytes alone, and sets `is_stale`, if this change was made lately. */
void replace_range(text_order *order, range old, const void *data, size_t size);

#endif
