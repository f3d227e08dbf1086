/* The values in which two inputs differ, as texts where they can be. */
#ifndef EXPLORE_EDITS_H
#define EXPLORE_EDITS_H

#include "case/change.h"
#include "case/hunks.h"

typedef struct {
    const char *data;
    size_t size;
} view;

/* One edited value, as two texts. Both are empty if it is no text. */
typedef struct {
    const place *at, *whole;  /* the second holds it; it may be NULL */
    const char *path, *owner; /* its keys, and what tells its object from others of the list */
    buffer before, after;
    bool is_lines; /* or else it is known by its path */
} edit;

typedef void edit_visitor(void *context, const edit *found);

void each_edit(const place *change, edit_visitor *visit, void *context);
bool is_binary(const edit *found);
/* The choices and small numbers that an object must have say what sort of thing it is. Adds those
 * that it shares with `other`, or all if that is NULL. */
void add_sort(buffer *out, const json_t *schema, const json_t *object, const json_t *other);

/* Whether the first input has a line with this one's name, where that ends at a colon. */
bool has_namesake(const edit *found, view line);
/* With its end. */
view line_around(const buffer *text, size_t at);
bool is_whole_lines(const buffer *text, size_t start, size_t size);

#endif
