/* Changes that a lax parser may not notice: it trims, folds, splits, matches loosely or overflows.
 */
#ifndef EXPLORE_DISGUISES_H
#define EXPLORE_DISGUISES_H

#include "explore/text_mutations.h"

/* Another number, or the same one in another notation or beyond a word's width. */
void change_number(text_order *order);
void change_case(text_order *order);
/* One byte becomes what some folding or decoding turns back into it. */
void disguise_byte(text_order *order);
/* A field gets what a parser might strip from it, or match it in spite of. */
void wrap_field(text_order *order);
/* A field becomes a list that has it. */
void make_list(text_order *order);

#endif
