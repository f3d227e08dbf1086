/* Finds members in an object's JSON text without building it, for files of a million lines. */
#ifndef BASE_SKIM_H
#define BASE_SKIM_H

#include "base/buffer.h"

typedef struct {
    const char *start; /* NULL if there is no such member */
    size_t size;
} text_span;

/* The text of the value of each of `keys`, among the object's own members. `object` ends with a
 * NUL. Malformed text gives spans that will not parse. */
void skim_members(const char *object, const char *const *keys, size_t count, text_span *values);
/* What follows the string that opens at `quote`. */
const char *past_string(const char *quote);
/* The comma or closing bracket that follows a value, or the NUL. */
const char *past_value(const char *at);
/* The text of a string that has no escapes, such as a target's name. It lives in `out`. */
const char *skim_name(buffer *out, text_span value);

#endif
