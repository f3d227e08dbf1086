/* Ways to make the change between two inputs smaller or plainer inside their texts: part of it is
 * taken back, or a plainer byte stands in for it. */
#ifndef CASE_RETOUCH_H
#define CASE_RETOUCH_H

#include "case/change.h"

typedef struct retouch retouch;

/* Adds options, each to free(), for the second input of the change. */
void retouches_list(const place *change, list *options);
/* The same for options that each take one hunk back whole. */
void retouches_list_restoring(const place *change, list *options);
/* The same for options that take out the one thing that may be wrong with it, and so could make it
 * an ordinary input that is nearer than the first. */
void retouches_list_undoing(const place *change, list *options);
/* A new input, which may be invalid. */
json_t *retouch_apply(const json_t *schema, json_t *input, const retouch *option);
/* Whether what a change adds has a byte that is put in place of others, and that hardly any flaw is
 * about. */
bool stands_for_many(const char *added, size_t size);
/* Falls when a plainer byte takes the place of another. */
size_t input_oddness(const json_t *schema, json_t *input);

#endif
