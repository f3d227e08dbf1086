/* The encoder. It is our own, since it must be able to write wrong messages. */
#ifndef DNS_QUERY_H
#define DNS_QUERY_H

#include "message.h"

typedef enum { CONNECTION_NEW, CONNECTION_REUSED, CONNECTION_PIPELINED } connection_use;

/* What a query says when it is decoded again, however the case wrote it. */
typedef struct {
    bool is_malformed;
    bool is_sound; /* a whole message with nothing behind it, and no response */
    bool is_plain; /* that, with the opcode QUERY and one question */
    cc_bytes name; /* of its first question, as text and as written */
    uint16_t type, class;
    opt_record opt;
    size_t opt_count; /* in all sections */
    bool has_tsig;
} query_content;

typedef struct query {
    cc_transport transport;
    connection_use connection;
    size_t pause_after; /* octets of `framed`; or 0 */
    cc_bytes framed;    /* the message behind its length, as TCP sends it */
    cc_bytes message;   /* within `framed` */
    uint8_t *name;      /* within `message`, if the case gives it as `name`; or NULL */
    size_t name_size;
    bool has_records;   /* other than the OPT record that `edns` makes */
    uint16_t id, flags; /* 0 where a raw message is too short to have them */
    query_content says;
    bool may_have_opt;
    size_t reply_limit; /* in octets */
} query;

/* Encodes element `index` of a case's queries into that of `encoded`, or rejects the case and
 * returns false. A raw message has its own id. */
bool query_encode(cc_plan *plan, const cc_value *queries, size_t index, uint16_t id,
                  query *encoded);

#endif
