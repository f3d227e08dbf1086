/* The responses on one connection, and the requests that their Echo fields describe. */
#ifndef STREAM_ANSWERS_H
#define STREAM_ANSWERS_H

#include "../http/response.h"
#include "oracle.h"
#include "plan.h"

/* By this the driver, as a proxy's upstream, knows its own replies when the client gets them. */
#define REPLY_NUMBER "Echo-Number"

typedef struct answer {
    int status;
    bool says_close, is_whole, repeats_a_part;
    unsigned echo_parts; /* a bit for each Echo field that came */
    writer method, target, body, fields;
    uint64_t body_size, number;
    writer content; /* of the response itself, up to SHOWN_BODY */
} answer;

/* Starts zeroed, but for `plan`. */
typedef struct answers {
    const plan *plan;
    answer *items;
    size_t count; /* those whose head is complete */
    answer next;
    response reply;
    bool may_lack_body;  /* the last one answers HEAD, if the server read the stream as we do */
    bool took_last;      /* LAST_REQUEST came back as it was sent; it is not among the items */
    bool is_lost;        /* what else comes is dropped */
    const char *trouble; /* why nothing more can be learnt; or NULL */
} answers;

/* Returns how many bytes it used. */
size_t answers_read(answers *got, cc_bytes data);
void answers_close(answers *got);
void answers_free(answers *got);
bool is_between_answers(const answers *got);
/* Zeroed if there is none. */
const answer *last_answer(const answers *got);

/* Each returns what is wrong, or NULL. */
const char *answer_add_field(answer *into, cc_bytes name, cc_bytes value);
const char *lack_of_echo(const answer *given);
void answer_free(answer *done);
bool is_echo(const answer *given);
deed deed_of(const answer *given);

/* Makes room for one more element in an array that grows by this alone. */
void *with_room(void *items, size_t count, size_t item_size);

#endif
