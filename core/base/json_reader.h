#ifndef BASE_JSON_READER_H
#define BASE_JSON_READER_H

#include "base/json.h"

#include <stdio.h>

enum { MAX_RECORD_SIZE = 16 << 20, MAX_RECORD_DEPTH = 32 };

/* Streams the objects of a file: JSON Lines, pretty-printed objects, or one array of them. */
typedef struct {
    char *path;
    FILE *file;
    size_t max_size; /* of one object */
    bool by_lines;   /* the file is known to have one object on each line, which is quicker */
    /* If set, the object's array under this key keeps only its first `most_listed` elements. */
    const char *abridged_key;
    size_t most_listed;
    size_t line; /* on which the last object began */
    buffer text; /* of the last object */
    bool in_array;
    size_t next_line;
    size_t count;
    bool ended;
    bool closed; /* the last object's braces are balanced */
} json_reader;

/* Close the reader even if this fails. */
MUST_CHECK bool json_reader_open(json_reader *reader, const char *path, failure *why);
/* Gives the next object, or NULL at the end. */
MUST_CHECK bool json_reader_next(json_reader *reader, json_t **object, failure *why);
/* Moves on without parsing, which is several times quicker: `text` is then the next object, unless
 * `ended` is set. An object that is cut off is refused; other faults in it are not seen. */
MUST_CHECK bool json_reader_skip(json_reader *reader, failure *why);
/* Parses the object that json_reader_skip() reached. */
MUST_CHECK bool json_reader_parse(const json_reader *reader, json_t **object, failure *why);
/* Gives the object of a file that must hold just one. Release it even if this fails. */
MUST_CHECK bool json_reader_only(json_reader *reader, json_t **object, failure *why);
/* Puts "file:line: " before a message about the last object. If the message opens with a key, as
 * in "uri.path: ...", the line is that key's. Returns false. */
bool json_reader_locate(const json_reader *reader, failure *why);
void json_reader_close(json_reader *reader);

#endif
