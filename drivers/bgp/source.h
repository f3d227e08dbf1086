/* Reading the keys of a case, and refusing it by a key's name. */
#ifndef BGP_SOURCE_H
#define BGP_SOURCE_H

#include "frame.h"

/* An object of the case, with the start of its keys' names for messages. */
typedef struct {
    cc_plan *plan;
    const cc_value *object;
    const char *path;
} source;

const cc_value *at(source in, const char *key);
/* The object at `key`, which may be absent. */
source part_at(source in, const char *key);
source element_at(source in, const char *key, size_t index);
uint32_t number_at(source in, const char *key, uint32_t fallback);
cc_bytes bytes_at(source in, const char *key);
void refuse(source in, const char *key, const char *problem);
void check_fit(source in, const char *key, const writer *out);

/* Begins a message with the marker that `frame` may give. */
length_field begin_framed(writer *out, uint8_t type, source frame);
/* The case may give a length to stand in place of the true one. */
void end_as_given(writer *out, length_field field, source in, const char *key);

#endif
