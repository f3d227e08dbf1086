/* Writing and reading messages. Numbers are big-endian, and a `width` counts octets. A block is
 * some octets behind a field that gives their length; nobody works that length out by hand. */
#ifndef KIT_WIRE_H
#define KIT_WIRE_H

#include "bytes.h"

/* A zeroed writer grows on the heap until writer_free(). One from WRITER() has that much room on
 * the stack, and leaves out what does not fit. */
typedef struct writer {
    uint8_t *data;
    size_t size, capacity;
    bool fixed;
    bool overflowed; /* the room or a length field was too small; it stays set */
} writer;

#define WRITER(room) ((writer){.data = (uint8_t[room]){0}, .capacity = (room), .fixed = true})

void put_bytes(writer *out, cc_bytes bytes);
/* The low `width` octets, of which there are at most 8. */
void put_number(writer *out, size_t width, uint64_t number);
/* Two lower-case digits for each octet. */
void put_hex(writer *out, cc_bytes bytes);
cc_bytes written(const writer *out);
void writer_free(writer *out);

/* A length field that is filled in once what it counts has been written. */
typedef struct length_field {
    size_t at, width;
    size_t counts_from; /* the field's end; move it back for a length that counts a header too */
} length_field;

/* A width of 0 writes no field, and one of more than 4 is not allowed. */
length_field begin_block(writer *out, size_t width);
void end_block(writer *out, length_field field);
/* For a message that is wrong on purpose. A negative length stands for the true one. */
void end_block_stating(writer *out, length_field field, int64_t length);
void put_block(writer *out, size_t width, cc_bytes content);

/* Reading past the end gives zeros, leaves nothing, and sets `failed` for good. So a parser is a
 * list of fields with one check at its end. */
typedef struct reader {
    cc_bytes rest;
    bool failed;
} reader;

reader read_from(cc_bytes bytes);
cc_bytes take_bytes(reader *in, size_t count);
/* At most 4 octets. */
uint32_t take_number(reader *in, size_t width);
/* A reader of the block alone, so that a wrong length inside it cannot reach what follows. It has
 * failed if `in` has. */
reader take_block(reader *in, size_t width);
/* Up to an LF, without that and a CR before it. Fails if there is no LF. */
cc_bytes take_line(reader *in);

/* The number at an offset, or 0 if the bytes end before it does. */
uint32_t number_in(cc_bytes bytes, size_t offset, size_t width);

#endif
