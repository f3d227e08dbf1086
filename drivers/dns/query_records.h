/* The questions and records of a query, from the case to the wire. Names are never compressed. */
#ifndef DNS_QUERY_RECORDS_H
#define DNS_QUERY_RECORDS_H

#include "message.h"

/* A part of a case. */
typedef struct {
    cc_plan *plan;
    const cc_value *given;
    size_t query_index;
    const char *list; /* the query's key that it stands under, or NULL for the query itself */
    size_t index;
} source;

/* Rejects the case under a key of that part, or "" for the whole of it. Returns false. */
bool reject(const source *from, const char *key, const char *reason);

/* Both return false if they have rejected the case. */
bool put_question(writer *out, const source *from);
bool put_record(writer *out, const source *from);

#endif
