/* Writing JSON as text, for observe_json(). */
#ifndef KIT_JSON_TEXT_H
#define KIT_JSON_TEXT_H

#include "wire.h"

/* Unless a list or an object has just been opened. */
void put_comma(writer *out);
void put_decimal(writer *out, uint64_t number);
void put_truth(writer *out, bool truth);
/* What new_bytes() would make: a string if the bytes are UTF-8, else {"hex": ...}. */
void put_json_bytes(writer *out, cc_bytes bytes);

#endif
