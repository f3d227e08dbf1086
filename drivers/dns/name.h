/* Domain names, between master-file notation and the wire. */
#ifndef DNS_NAME_H
#define DNS_NAME_H

#include "kit/values.h"

enum { MAX_LABEL_SIZE = 63, MAX_NAME_SIZE = 255, MAX_NAME_TEXT = 4 * MAX_NAME_SIZE + 1 };

typedef struct {
    uint8_t octets[MAX_NAME_SIZE];
    size_t size;
} wire_name;

typedef enum {
    ESCAPE_SPECIALS,       /* as master files and dig do */
    ESCAPE_ALL_PUNCTUATION /* in decimal, for a configuration or a file name */
} name_escapes;

/* The name is absolute with or without its last dot. Returns NULL, or why it cannot be encoded. */
const char *name_parse(cc_bytes text, wire_name *name);

/* Reads the name at `*at` in a message, follows its pointers, and moves past it. */
bool name_read(cc_bytes message, size_t *at, wire_name *name);

static inline cc_bytes name_bytes(const wire_name *name)
{
    return (cc_bytes){name->octets, name->size};
}

/* These take a well-formed name with no pointers. */
size_t name_format(cc_bytes name, name_escapes escapes, char text[MAX_NAME_TEXT]);
void name_lower(uint8_t *octets, size_t size);
bool name_is_within(cc_bytes name, cc_bytes ancestor);

#endif
