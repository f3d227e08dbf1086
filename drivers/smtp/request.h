/* How a server must cut up what a client sends: each request is owed one reply. */
#ifndef SMTP_REQUEST_H
#define SMTP_REQUEST_H

#include "kit/wire.h"

typedef struct request {
    enum { INCOMPLETE, COMMAND, MESSAGE, DATA_CHUNK } kind;
    size_t size;
    cc_bytes line;    /* of a command or a chunk, without its CRLF */
    cc_bytes content; /* of a chunk; of a message, with its doubled dots but not its final one */
    bool is_last_chunk;
} request;

/* `in_message` is true after a 354, and `chunking` if the server offered it. */
request first_request(cc_bytes sent, bool in_message, bool chunking);

/* With its CRLF; or no bytes, if there is none. */
cc_bytes first_line(cc_bytes text);
/* Adds a message's lines, each without the dot that the sender put in front. */
void put_unstuffed(writer *out, cc_bytes lines);

bool begins_with(cc_bytes text, const char *word); /* in any letter case */
bool has_word(cc_bytes text, const char *word);    /* the same, after any space */
bool has_bare_cr_or_lf(cc_bytes text);

static inline bool is_digit(uint8_t octet)
{
    return octet >= '0' && octet <= '9';
}

size_t count_digits(cc_bytes text); /* at its start */

#endif
