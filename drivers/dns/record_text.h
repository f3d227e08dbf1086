/* The parts of a record, from the wire to master-file notation. */
#ifndef DNS_RECORD_TEXT_H
#define DNS_RECORD_TEXT_H

#include "message.h"

typedef struct {
    cc_bytes wire;
    const renaming *used;
    message *into; /* its `text` is added to */
} decoding;

/* Maps the name back. */
void write_owner(const decoding *from, wire_name *name, bool keep_case);
void write_class_and_type(const decoding *from, const record *made);
/* Writes each field behind a space. The record begins at `start`, and its data lies between `at`
 * and `end`. False if that is not what its type has. */
bool write_data(const decoding *from, record *made, size_t start, size_t at, size_t end);

#endif
