/* AS paths, between their text and their octets. */
#ifndef BGP_AS_PATH_H
#define BGP_AS_PATH_H

#include "frame.h"

enum { AS_SET = 1, AS_SEQUENCE, AS_CONFED_SEQUENCE, AS_CONFED_SET };

/* More than fit in a message of 4096 octets, even at two octets each. */
enum { MAX_PATH_HOPS = 2048 };

typedef struct {
    uint32_t as;
    uint8_t segment_type;
    bool starts_segment;
} hop;

typedef struct {
    size_t count;
    hop hops[MAX_PATH_HOPS];
} as_path;

/* Returns NULL, or what is wrong with the text. Spaces and commas both separate numbers. */
const char *parse_as_path(const char *text, as_path *path);
/* A long AS_SEQUENCE becomes several segments; any other overflows `out`. With a width of 2,
 * a larger number becomes AS_TRANS. */
void put_as_path(writer *out, const as_path *path, size_t as_width);
/* False if it is malformed as RFC 7606 7.2 has it. Numbers past MAX_PATH_HOPS are left out. */
bool read_as_path(cc_bytes value, size_t as_width, as_path *path);
bool path_has_number(const as_path *path, uint32_t as);
bool path_has_segment(const as_path *path, uint8_t type);
bool path_has_confederation(const as_path *path);
/* Sorts each set, drops its repeats, and returns the text for the caller to free. */
char *normal_path_text(as_path *path);

#endif
