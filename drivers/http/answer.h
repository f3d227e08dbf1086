/* All that a server has sent in answer to one request. */
#ifndef HTTP_ANSWER_H
#define HTTP_ANSWER_H

#include "kit/wire.h"
#include "response.h"

/* Starts zeroed. */
typedef struct {
    response reply;
    writer heads;    /* those of the interim responses, then the final one's */
    size_t final_at; /* where that begins */
    bool has_head;   /* it is whole */
    const char *framing;
    writer content;
    bool has_bad_chunk;
    bool is_cut_short; /* the server closed inside the content */
    bool has_surplus;  /* bytes followed the response */
} answer;

/* Returns how many bytes it used, and 0 once the response is complete. */
size_t answer_read(answer *self, cc_bytes data, bool has_no_content);
bool answer_is_complete(const answer *self);
cc_bytes answer_final_head(const answer *self);
void answer_free(answer *self);

typedef struct {
    cc_bytes name, value;
    cc_bytes line; /* with its end */
} field_line;

/* Of the lines after a head's first. False at the empty line. */
bool take_field_line(reader *in, field_line *out);
reader field_lines_of(cc_bytes head);
/* The first such field's value; with NULL data if there is none. */
cc_bytes field_value(cc_bytes head, const char *name);
/* Takes decimal digits, and fails if there are none. A huge number gives UINT64_MAX. */
uint64_t take_decimal(reader *in);

#endif
