/* The sections that a prompt shows. Starts zeroed. */
#ifndef STAGE_EXCERPTS_H
#define STAGE_EXCERPTS_H

#include "stage/tools.h"

typedef struct {
    bool as_released; /* version 0.1.0 kept an RFC's margin */
    buffer text;
    list shown;
} excerpts;

void excerpt_write(excerpts *context, const char *spec_name, const char *number, const char *text);
/* Adds the section that a cite names, unless it is there already or cannot be had. A cited
 * section that is only a heading brings its subsections. */
void excerpts_add(excerpts *context, spec_library *library, const json_t *cite);
/* Adds what governs the sections that a list of cites names, though they do not name it. Each
 * `run` of cites chooses its own rules, so that a longer list crowds none out. */
void excerpts_add_governing(excerpts *context, const stage_tools *tools, const json_t *cites,
                            size_t run);
/* Hands the text to a prompt, and frees the rest. */
void excerpts_set(excerpts *context, json_t *values, const char *name);

#endif
