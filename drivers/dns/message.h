/* A message, decoded record by record into text, so that nothing is merged or mended. */
#ifndef DNS_MESSAGE_H
#define DNS_MESSAGE_H

#include "layout.h"
#include "rename.h"

/* Names are mapped back to the case as written, and are in lower case except in a question. */
typedef struct {
    section section;
    uint16_t type, class;
    uint32_t ttl;
    cc_bytes line;        /* "name ttl class type data", or a question's "name class type" */
    cc_bytes owner, data; /* within the line */
    bool has_pointer;     /* in its data */
} record;

typedef struct {
    bool present, at_root;
    uint16_t udp_size, flags;
    uint8_t upper_rcode, version;
    cc_bytes options; /* within the wire's bytes */
} opt_record;

typedef struct {
    uint16_t id, flags;
    size_t size;
    record *records; /* those that decoded, section by section, without `opt` */
    size_t starts[SECTION_COUNT + 1];
    opt_record opt;    /* the first in the additional section */
    text_set capitals; /* the names in records' data that had any */
    bool malformed;
    bool only_odd_data; /* it is malformed in the data of a type that a server need not know */
    bool has_trailing_bytes;
    writer text, table;
} message;

/* Takes at least a header. */
message message_decode(cc_bytes wire, const renaming *used);
void message_free(message *done);

static inline size_t count_in(const message *whole, section part)
{
    return whole->starts[part + 1] - whole->starts[part];
}

static inline const record *first_of(const message *whole, section part)
{
    return whole->records + whole->starts[part];
}

static inline const record *end_of(const message *whole, section part)
{
    return first_of(whole, part + 1);
}

/* With the bits that EDNS adds. */
unsigned message_rcode(const message *whole);
/* How many records of a type stand in the sections from `first` to `last`. */
size_t count_of_type(const message *whole, section first, section last, unsigned type);
/* For two names as the decoder writes them. */
bool name_text_is_within(cc_bytes name, cc_bytes ancestor);

/* Takes the next of an OPT record's options. False at the end, or if `options` has failed. */
bool option_next(reader *options, uint16_t *code, cc_bytes *data);
bool options_are_whole(cc_bytes options);

#endif
