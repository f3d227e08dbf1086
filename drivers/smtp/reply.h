/* Reads replies, and finds what is wrong with their form. */
#ifndef SMTP_REPLY_H
#define SMTP_REPLY_H

#include "faults.h"

enum { NO_CODE = -1 };

/* Starts zeroed; its text is to free. */
typedef struct reply {
    writer text; /* as it came; of a very long one, only the first lines and the last */
    bool is_complete;
    int code; /* of the last line */
    cc_bytes last_line;
} reply;

/* Takes at most one line, and begins a new reply after a complete one. Returns the bytes used. */
size_t reply_read(cc_exchange *exchange, reply *current, cc_bytes data);
/* A greeting, or the reply that accepts a message, `varies`: it may hold a time or a queue id.
 * Each word of its free text that could be one becomes a *. */
cc_value *reply_lines(const reply *whole, bool varies);

/* The extensions that change what the driver does. */
enum { PIPELINING = 1, CHUNKING = 2, TLS = 4, STATUS_CODES = 8 };
/* Of a reply to EHLO. Adds every keyword to the array `keywords`, unless that is NULL. */
unsigned offered_in(const reply *whole, cc_value *keywords);

bool blames_syntax(const reply *whole);

void judge_form(const reply *whole, bool may_hold_utf8, fault_list *found);
/* For a reply that RFC 2034 binds. */
void judge_status_codes(const reply *whole, fault_list *found);

#endif
