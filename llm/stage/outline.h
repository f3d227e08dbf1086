/* A schema as a short list for a prompt: a line for each key. */
#ifndef STAGE_OUTLINE_H
#define STAGE_OUTLINE_H

#include "base/json.h"

typedef enum {
    OUTLINE_FULL,  /* all that writing a value takes */
    OUTLINE_BRIEF, /* enough to tell what can be said at all */
} outline_detail;

/* With a list of `samples`, only the keys that one of them has. */
void outline_write(buffer *out, const json_t *schema, outline_detail detail, const json_t *samples);

#endif
