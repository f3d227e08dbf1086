/* Prompts are files in which {{name}} stands for a value; template_fill_prose() fills them. */
#ifndef STAGE_PROMPT_H
#define STAGE_PROMPT_H

#include "stage/outline.h"
#include "stage/tools.h"
#include "target/template.h"

/* One stage's prompt, as today's program words it or as version 0.1.0 did. */
typedef struct {
    const char *name;
    bool released;
    outline_detail detail;
    bool is_local; /* the model may be small, so the reply's schema leaves it less room */
    char *pattern, *retry_pattern, *format_pattern;
    json_t *values; /* at first those of every prompt: the driver's `format`, and the `rules` */
} wording;

/* Reads NAME.md from the user's folder, or else the bundled one. Close it even if this fails. */
MUST_CHECK bool wording_open(wording *words, const stage_tools *tools, failure *why);
/* Keeps `format` to the keys that these lists of inputs and observations have. NULL means all. */
void wording_narrow(wording *words, const json_t *inputs, const json_t *observations);
/* `complaint` is about the reply before, or NULL. To free(). */
MUST_CHECK char *wording_fill(wording *words, const char *complaint, failure *why);
void wording_close(wording *words);
/* Makes the buffer's text a value, and frees the buffer. */
void prompt_set(json_t *values, const char *name, buffer *text);

#endif
