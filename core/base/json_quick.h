/* Jansson's parser takes a character at a time through a stream, which cost more than the exchange
 * whose case or answer it read. This one builds the same values from everyday JSON. */
#ifndef BASE_JSON_QUICK_H
#define BASE_JSON_QUICK_H

#include <jansson.h>

/* NULL for all that is malformed or rare, such as a fraction or \u, which is left to Jansson. */
json_t *json_parse_quickly(const char *text, size_t size);

#endif
