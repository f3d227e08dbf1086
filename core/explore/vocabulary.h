/* The words and lines that a search's seeds and its driver have. */
#ifndef EXPLORE_VOCABULARY_H
#define EXPLORE_VOCABULARY_H

#include "explore/edits.h"

enum { LONGEST_WORD = 40, MANY_DIGITS = 10, MOST_LINES_MARKED = 16 };

/* Adds the lower-case words and the lines of an input to `vocabulary`, an object, as keys. Only
 * those are kept in marks, so that there are few marks however many words a search makes up. */
void vocabulary_learn(json_t *vocabulary, const json_t *schema, json_t *input);

bool vocabulary_has_line(const json_t *vocabulary, view line);
/* A new array with a hash of each line that has a known name, and is not known itself. */
json_t *unusual_lines(const json_t *vocabulary, const buffer *text);

/* Both are of the word that the text begins with. One that is too long becomes empty. */
size_t word_size(view text);
void lower_word(char word[LONGEST_WORD], view text);

#endif
