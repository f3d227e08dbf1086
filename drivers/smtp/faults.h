/* The rules that the driver checks on any case. */
#ifndef SMTP_FAULTS_H
#define SMTP_FAULTS_H

#include "kit/values.h"

typedef enum fault_kind {
    UNKNOWN_CLASS,
    NO_SPACE_AFTER_CODE,
    CODES_DIFFER,
    REPLY_ENDS_IN_LF,
    BARE_CR_IN_REPLY,
    CONTROL_IN_REPLY,
    NON_ASCII_REPLY,
    LONG_REPLY_LINE,
    STATUS_MISSING,
    STATUS_OF_OTHER_CLASS,
    STATUSES_DIFFER,
    NO_SPACE_AFTER_STATUS,
    REPLIES_TO_COMMAND,
    REPLIES_TO_LONG_LINE,
    REPLIES_TO_MESSAGE,
    REPLIES_TO_CHUNK,
    MAIL_NOT_SENT,
    DOT_CHANGED,
    NUL_CHANGED,
    HIGH_BIT_CHANGED,
    BODY_CHANGED,
    BARE_RETURN_PATH
} fault_kind;

/* Starts zeroed. It holds each fault once, and only the first few. */
typedef struct fault_list {
    size_t count;
    struct {
        fault_kind kind;
        int code;
    } items[8];
} fault_list;

/* `code` is the reply's, where that tells one cause from another; otherwise 0. */
void add_fault(fault_list *found, fault_kind kind, int code);
void accuse(cc_exchange *exchange, const fault_list *found);

#endif
